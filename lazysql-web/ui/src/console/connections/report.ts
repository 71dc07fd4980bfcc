// A connection test, step by step.

import { errorBox, h, sentence, type Child } from "../../dom";
import { copyButton, notice } from "../widgets";
import type { Report } from "./types";

export function reportView({ name, steps, error, warnings, login }: Report): Child {
  const sql = login?.leastPrivilegeSql;
  const step = ({ step: title, detail }: Report["steps"][number]) => h("li", {}, h("span.muted", {}, `✓ ${title}`), h("span", {}, detail));
  return h(
    "div.stack",
    {},
    error ? errorBox(error) : notice("good", `Connected to ${name}.`),
    h("ul.steps", {}, steps.filter(({ ok }) => ok).map(step)),
    warnings.length > 0 && notice("warning", ...warnings.map(sentence)),
    sql && h("details", {}, h("summary", {}, "SQL for a login that can only read"), h("pre", {}, sql), copyButton("Copy SQL", () => sql)),
  );
}
