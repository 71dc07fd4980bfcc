// The SQL editor. What is typed here passes the gate, as an agent's SQL does.

import type { Answer } from "../../answer";
import { call, send } from "../../api";
import type { DbObject } from "../../catalog";
import { outcomeView } from "../../dialog/outcome";
import { count, fill, h, type Child } from "../../dom";
import { Editor } from "../../editor";
import { saveFile } from "../../shell";
import { resultsView } from "../results";
import { showReview } from "../review";
import { attempt, emptyState, environmentChip, field, input, offer, select, type Page } from "../widgets";
import { diagramView } from "./diagram";
import { Output, type View } from "./output";
import { planView, type Explained } from "./plan";
import { SchemaBrowser } from "./schema";

interface Usable {
  name: string;
  dialect: string;
  readOnly: boolean;
  environment: string | null;
  production: boolean;
}

interface Typed {
  connection: string;
  sql: string;
  params: string;
}

const FORMATS: [string, string][] = [["csv", "CSV"], ["tsv", "TSV"], ["json", "JSON"], ["jsonl", "JSON lines"], ["markdown", "Markdown"]];
/** Past this, a tab's storage is full. */
const MOST_KEPT_CHARS = 1_000_000;

export class EditorPage implements Page {
  readonly element = h("div.page.flush");
  readonly #connection = select([], undefined, "Connection");
  readonly #marks = h("span.actions");
  readonly #maxRows = select([200, 1000, 5000].map((rows) => [String(rows), count(rows, "row")]), "1000", "Most rows");
  readonly #format = select(FORMATS, "csv", "Format of the export");
  readonly #params = input("", '[7, "text", null]');
  readonly #cancel = h("button", { hidden: true, onclick: () => call("POST", "/editor/cancel", { call: this.#running }) }, "Cancel");
  readonly #runLabel = h("span", {}, "Run");
  readonly #editor: Editor = new Editor({
    text: sessionStorage.getItem("sql") ?? "",
    dialect: "",
    onChange: () => this.#editor.view.state.doc.length < MOST_KEPT_CHARS && sessionStorage.setItem("sql", this.#editor.text),
    onRun: () => this.#run(this.#typed()),
    onSelect: () => fill(this.#runLabel, this.#editor.selected ? "Run selection" : "Run"),
  });
  readonly #schema = new SchemaBrowser({
    loaded: (objects) => {
      this.#editor.complete(this.#usable?.dialect ?? "", objects);
      this.#draw();
    },
    chosen: () => this.#draw(),
    showRows: (table) => this.#showRows(table),
  });
  readonly #output = new Output(() => this.#draw(), [this.#format, h("button.small", { onclick: () => this.#export() }, "Export all rows")]);
  readonly #workbench: HTMLElement;
  #all: Usable[] = [];
  #usable: Usable | undefined;
  /** The name of the call under way. */
  #running: string | null = null;
  /** The read whose result is shown, which is what an export repeats. */
  #shown: Typed | null = null;

  constructor() {
    this.#connection.addEventListener("change", () => this.#connect());
    const keys = navigator.userAgent.includes("Mac") ? "⌘↵" : "Ctrl+↵";
    const toolbar = h(
      "div.toolbar",
      {},
      h("h1.unseen", {}, "SQL editor"),
      [this.#connection, this.#marks, h("span.gap"), this.#cancel, this.#maxRows],
      h("button", { onclick: () => this.#explain() }, "Explain"),
      h("button.primary", { onclick: () => this.#run(this.#typed()) }, this.#runLabel, h("kbd", { "aria-hidden": "true" }, ` ${keys}`)),
    );
    const params = h("details.parameters", {}, h("summary", {}, "Parameters"), field("A JSON value for each placeholder", this.#params));
    this.#workbench = h("div.workbench", {}, toolbar, this.#schema.element, h("div.work", {}, h("div.typing", {}, this.#editor.view.dom), params, this.#output.element));
  }

  show(): void {
    void attempt(this.element, async () => {
      this.#all = await call<Usable[]>("GET", "/editor/connections");
      if (this.#all.length === 0) {
        return fill(this.element, emptyState("No connection to use", ["Add or enable one under ", h("a", { href: "#/console/connections" }, "Connections"), "."]));
      }
      offer(this.#connection, this.#all.map(({ name }) => [name, name]), sessionStorage.getItem("connection") ?? "");
      if (!this.#workbench.isConnected) fill(this.element, this.#workbench);
      this.#connect();
    });
  }

  #connect(): void {
    const usable = this.#all.find(({ name }) => name === this.#connection.value);
    const isOther = usable?.name !== this.#usable?.name;
    this.#usable = usable;
    if (!usable) return;
    sessionStorage.setItem("connection", usable.name);
    fill(this.#marks, environmentChip(usable), usable.readOnly && h("span.chip", {}, "read-only"));
    if (!isOther) return;
    // A result must never stand under another database's name.
    this.#shown = null;
    this.#output.clear();
    this.#schema.load(usable.name);
  }

  #draw(): void {
    if (this.#output.current !== "Diagram") return;
    const { objects, chosen } = this.#schema;
    const pane = fill(this.#output.panes.Diagram, diagramView(objects, chosen, (table) => this.#schema.choose(table)));
    pane.querySelector("[aria-current]")?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #typed(): Typed {
    return { connection: this.#connection.value, sql: this.#editor.selected || this.#editor.text, params: this.#params.value };
  }

  /** One call at a time, during which the connection stays. `work` gives the line of status. */
  #call(view: View, work: (name: string, pane: HTMLElement) => Promise<string>): void {
    if (this.#running) return;
    const { status, panes } = this.#output;
    const standAt = (running: string | null, line: string) => {
      [this.#running, this.#cancel.hidden, this.#connection.disabled] = [running, !running, running !== null];
      fill(status, line);
    };
    const name = crypto.randomUUID();
    this.#output.switchTo(view);
    standAt(name, "Running…");
    let line = "";
    void attempt(panes[view], async () => (line = await work(name, panes[view]))).then(() => standAt(null, line));
  }

  #run(typed: Typed, offset = 0): void {
    this.#call("Result", async (name, pane) => {
      const began = performance.now();
      this.#shown = null;
      const answer = await call<Answer>("POST", "/editor/run", { ...typed, call: name, offset, maxRows: Number(this.#maxRows.value) });
      const time = `${Math.round(performance.now() - began).toLocaleString("en")} ms`;
      if (answer.status === "pending_review" && answer.reviewId) return this.#review(answer.reviewId, pane);
      const shown = answer.rows?.length ?? 0;
      const next = h("button.link", { onclick: () => this.#run(typed, offset + shown) }, "Next rows");
      const cut = (more: string): Child => {
        const [before, after] = more.split(/; repeat with offset \d+\./);
        return after === undefined || !answer.rows ? more : [`${before}.${after} `, next];
      };
      fill(pane, resultsView(answer, offset, cut));
      if (answer.rows && !answer.reviewId) this.#shown = typed;
      return answer.rows ? `${count(shown, "row")} · ${time}` : time;
    });
  }

  async #review(id: string, pane: HTMLElement): Promise<string> {
    fill(this.#output.status, "In review");
    this.#cancel.hidden = true;
    const review = await showReview(id, true);
    const purpose = review.purpose && h("p.muted", {}, review.purpose);
    fill(pane, h("div.stack.remark", {}, purpose, review.outcome ? outcomeView(review, true) : h("p", {}, "It is still running. Logs will show how it ends.")));
    if (review.statements.some(({ kind }) => /^(CREATE|ALTER|DROP|RENAME)/i.test(kind))) this.#schema.load(this.#connection.value);
    return "";
  }

  #explain(): void {
    this.#call("Plan", async (name, pane) => {
      fill(pane, planView(await call<Explained>("POST", "/editor/explain", { ...this.#typed(), call: name })));
      return "";
    });
  }

  #export(): void {
    const [typed, format] = [this.#shown ?? this.#typed(), this.#format.value];
    this.#call("Result", async (name) => {
      const response = await send("POST", "/editor/export", { ...typed, call: name, format });
      await saveFile(`${typed.connection.replaceAll("/", "-")}.${format === "markdown" ? "md" : format}`, await response.blob());
      return `Exported ${count(Number(response.headers.get("row-count")), "row")}`;
    });
  }

  /** The query is added to what has been typed, and selected. */
  #showRows({ schema, name, needsSchema }: DbObject): void {
    const query = new URLSearchParams({ connection: this.#connection.value, name, ...(needsSchema && { schema }) });
    void attempt(this.#output.panes.Result, async () => {
      this.#editor.append((await call<{ sql: string }>("GET", `/editor/select?${query}`)).sql);
      this.#run({ ...this.#typed(), params: "" });
    });
  }
}
