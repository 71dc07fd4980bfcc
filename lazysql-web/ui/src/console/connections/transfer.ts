// Import and export.

import { ApiError, call } from "../../api";
import { h } from "../../dom";
import { saveFile } from "../../shell";
import { ask, check, checkbox, field, select } from "../widgets";

const MOST_BYTES = 16 << 20;

type Imported = Record<"imported" | "overwritten" | "renamed" | "skipped" | "notes", string[]>;

export async function exportConnections(): Promise<void> {
  const text = JSON.stringify(await call("GET", "/connections/export"), null, 2);
  await saveFile("lazysql-connections.json", new Blob([text, "\n"], { type: "application/json" }));
}

export function openImport(onDone: (lines: string[]) => void): void {
  const file = h("input", { type: "file", accept: ".json,application/json" });
  const onClash = select([["skip", "Keep mine"], ["overwrite", "Replace mine"], ["keep-both", "Keep both"]]);
  const allowCommands = checkbox(false);
  const submit = async () => {
    const chosen = file.files?.[0];
    if (!chosen || chosen.size > MOST_BYTES) {
      throw new ApiError({ code: "invalid_argument", message: chosen ? "the file is larger than 16 MiB" : "no file is chosen", help: "choose an export of connections" });
    }
    const upload = { name: chosen.name, text: await chosen.text(), onClash: onClash.value, allowCommands: allowCommands.checked };
    const done = await call<Imported>("POST", "/connections/import", upload);
    const groups = { Imported: done.imported, Replaced: done.overwritten, "Added under a new name": done.renamed, "Skipped, since the name is taken": done.skipped };
    const lines = Object.entries(groups).flatMap(([what, names]) => (names.length > 0 ? [`${what}: ${names.join(", ")}`] : []));
    onDone([...(lines.length > 0 ? lines : ["The file has no connections."]), ...done.notes]);
  };
  const body = [
    field("File", file, "An export of lazysql or LAZY SQL. If anything in it is wrong, nothing changes."),
    field("Where a name is taken", onClash),
    check(allowCommands, "Take password commands, which will run on this machine"),
  ];
  ask("Import connections", body, "Import", submit);
}
