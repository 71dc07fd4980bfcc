// Which AI tools start lazysql, in which folders, and with what access.

import { call, type Failure } from "../api";
import { errorBox, fill, h, sentence, type Child } from "../dom";
import { isDesktop, pickFolder } from "../shell";
import { action, ask, attempt, check, checkbox, copyButton, field, input, listTable, notice, offer, pageHeader, redraw, select, toggle, type Page } from "./widgets";

interface Access {
  connections: string[] | null;
  readOnly: boolean;
}

interface Tool {
  tool: string;
  title: string;
  found: boolean;
  file: string;
  state: "not_registered" | "registered" | "disabled" | "command_missing" | "invalid" | "unreadable";
  access: Access | null;
  hasOwnDatabase?: boolean;
  problem: Failure | null;
}

interface Scope {
  workspace?: string;
  tools: Tool[];
  connections: string[];
  problem: Failure | null;
}

interface Done {
  changes?: { file: string; backup: string | null }[];
  next?: string;
  narrower?: string | null;
  caveats?: string[];
  problem?: Failure;
  snippet?: string;
}

const EVERYTHING: Access = { connections: null, readOnly: false };
/** Where an entry's limits can't be read, saving must not lift them unasked. */
const NOTHING: Access = { connections: [], readOnly: true };

function isOn({ state }: Tool): boolean {
  return state !== "not_registered" && state !== "unreadable";
}

export class ToolsPage implements Page {
  readonly #scope = select([], undefined, "Scope");
  readonly #forget = h("span");
  readonly #outlet = h("div.stack");
  readonly #list = h("div.stack");
  readonly element: HTMLElement;
  #scopes: Scope[] = [];

  constructor() {
    this.#scope.addEventListener("change", () => {
      fill(this.#outlet);
      this.#render();
    });
    const header = pageHeader("AI tools", "Turn lazysql on in a tool. Only its own entry in the tool's file is touched.", h("button", { onclick: () => this.#addFolder() }, "Add a folder"));
    this.element = h("div.page", {}, header, h("div.toolbar", {}, this.#scope, this.#forget), this.#outlet, this.#list);
  }

  show(workspace = this.#scope.value): void {
    void attempt(this.#list, async () => {
      this.#scopes = await call<Scope[]>("GET", "/tools");
      offer(this.#scope, this.#scopes.map((scope) => [scope.workspace ?? "", scope.workspace ?? "You, in every folder"]), workspace);
      this.#render();
    });
  }

  #addFolder(): void {
    const folder = input("", "~/code/shop");
    const browse = isDesktop && h("button", { type: "button", onclick: async () => (folder.value = (await pickFolder()) ?? folder.value) }, "Browse…");
    const add = async () => this.show((await call<{ workspace: string }>("POST", "/workspaces/add", { folder: folder.value })).workspace);
    ask("Add a workspace folder", [h("p.muted", {}, "A tool that is turned on for a folder has lazysql only there."), h("div.with-button", {}, field("Folder", folder), browse)], "Add", add);
  }

  #render(): void {
    const scope = this.#scopes[this.#scope.selectedIndex];
    if (!scope) return;
    const forget = () => call("POST", "/workspaces/forget", { folder: scope.workspace }).then(() => this.show());
    fill(this.#forget, scope.workspace && !scope.tools.some(isOn) && action("", "Forget this folder", this.#outlet, forget));
    const tools = scope.tools.toSorted((a, b) => Number(b.found) - Number(a.found));
    redraw(this.#list, scope.problem && errorBox(scope.problem), listTable("AI tools", ["On", "Tool", "File", "Access"], tools.map((tool) => this.#row(scope, tool))));
  }

  #row(scope: Scope, tool: Tool): HTMLElement {
    const { title, found, file, access, problem } = tool;
    const flip = (isWanted: boolean) => (isWanted ? this.#chooseAccess(scope, tool) : attempt(this.#outlet, () => this.#set(scope, tool, null)));
    const words = access && `${tool.hasOwnDatabase ? "The database in its entry" : (access.connections?.join(", ") ?? "All connections")} · ${access.readOnly ? "read-only" : "writes by review"}`;
    const change = h("button.link", { "aria-label": `Access of ${title}`, onclick: () => this.#chooseAccess(scope, tool) }, words ?? "Set it again");
    return h(
      "tr",
      {},
      h("td", {}, toggle(title, isOn(tool), flip)),
      h("th", { scope: "row" }, title, !found && h("p.muted.fine", {}, "not found here")),
      h("td.wide", {}, h("code.muted", {}, file), problem && h("p.harm.fine", {}, sentence(problem.message), problem.help && `; ${problem.help}`)),
      h("td.access", {}, isOn(tool) && change),
    );
  }

  #chooseAccess(scope: Scope, tool: Tool): void {
    const { connections, readOnly } = tool.access ?? (isOn(tool) ? NOTHING : EVERYTHING);
    const [all, isReadOnly] = [checkbox(connections === null), checkbox(readOnly)];
    const boxes = [...new Set([...scope.connections, ...(connections ?? [])])].map((name) => ({ name, box: checkbox(connections?.includes(name) ?? false) }));
    const chosen = h("div.stack.indented", { hidden: all.checked, role: "group", "aria-label": "Connections" }, boxes.map(({ name, box }) => check(box, name)));
    all.addEventListener("change", () => (chosen.hidden = all.checked));
    const access = () => ({ connections: all.checked ? null : boxes.filter(({ box }) => box.checked).map(({ name }) => name), readOnly: isReadOnly.checked });
    const body = [check(all, "Every connection, also those added later"), chosen, check(isReadOnly, "Read-only: refuse every write")];
    ask(`What may ${tool.title} use?`, body, isOn(tool) ? "Save" : "Turn on", () => this.#set(scope, tool, access()));
  }

  async #set({ workspace }: Scope, { tool, title }: Tool, access: Access | null): Promise<void> {
    const { changes = [], next, narrower, caveats = [], problem, snippet = "" } = await call<Done>("POST", "/tools/set", { tool, workspace, access });
    const backups = changes.map(({ backup }) => backup && `The original file is kept as ${backup}.`);
    const paste: Child = [h("div.row", {}, h("p", {}, "The file wasn't touched. Merge this into it yourself:"), copyButton("Copy snippet", () => snippet)), h("pre", {}, snippet)];
    fill(this.#outlet, problem ? [errorBox(problem), paste] : notice("good", `lazysql is ${access ? "on" : "off"} in ${title}. ${next ?? ""}`, narrower && `That allows more than before (${narrower}).`, ...caveats, ...backups));
    this.show();
  }
}
