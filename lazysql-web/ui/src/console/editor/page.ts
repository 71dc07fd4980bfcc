// The SQL editor. What is typed here passes the gate, as an agent's SQL does.

import type { Answer } from "../../answer";
import { call, send } from "../../api";
import { partsOf, type DbObject } from "../../catalog";
import { outcomeView } from "../../dialog/outcome";
import type { Review } from "../../dialog/types";
import { count, fill, grouped, h, type Child } from "../../dom";
import { Editor } from "../../editor";
import { saveFile } from "../../shell";
import type { Inbox } from "../inbox";
import { resultsView } from "../results";
import { showReview } from "../review";
import { attempt, emptyState, field, input, select, type Page } from "../widgets";
import { diagramView } from "./diagram";
import { Output, type View } from "./output";
import { Picker } from "./picker";
import { planView, type Explained } from "./plan";
import { SchemaBrowser } from "./schema";

interface Typed {
  connection: string;
  sql: string;
  params: string;
  /** Where `sql` stands in the editor. */
  start: [line: number, column: number];
}

const FORMATS: [string, string][] = [["csv", "CSV"], ["tsv", "TSV"], ["json", "JSON"], ["jsonl", "JSON lines"], ["markdown", "Markdown"]];
/** Past this, a tab's storage is full. */
const MOST_KEPT_CHARS = 1_000_000;

/** An error's place counts from the editor's first line, not the selection's. */
function placed(answer: Answer, { start }: Typed): Answer {
  const { line, column = 1 } = answer;
  return line === undefined ? answer : { ...answer, line: line + start[0] - 1, column: line === 1 ? column + start[1] - 1 : column };
}

export class EditorPage implements Page {
  readonly #problem = h("div.remark");
  readonly #none = emptyState("No connection to use", ["Add or enable one under ", h("a", { href: "#/console/connections" }, "Connections"), "."]);
  readonly element: HTMLElement;
  readonly #picker = new Picker(() => this.#moved());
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
    loaded: (catalog) => {
      this.#editor.complete(this.#picker.current?.dialect ?? "", catalog);
      this.#draw();
    },
    chosen: () => this.#draw(),
    showRows: (table) => this.#showRows(table),
  });
  readonly #output = new Output(() => this.#draw(), [this.#format, h("button.small", { onclick: () => this.#export() }, "Export all rows")]);
  readonly #workbench: HTMLElement;
  /** The name of the call under way. */
  #running: string | null = null;
  /** The read whose result is shown, which is what an export repeats. */
  #shown: Typed | null = null;

  constructor(inbox: Inbox) {
    inbox.addEventListener("change", () => !this.element.hidden && !inbox.problem && this.show());
    const keys = navigator.userAgent.includes("Mac") ? "⌘↵" : "Ctrl+↵";
    const toolbar = h(
      "div.toolbar",
      {},
      h("h1.unseen", {}, "SQL editor"),
      [this.#picker.element, h("span.gap"), this.#cancel, this.#maxRows],
      h("button", { onclick: () => this.#explain() }, "Explain"),
      h("button.primary", { onclick: () => this.#run(this.#typed()) }, this.#runLabel, h("kbd", { "aria-hidden": "true" }, ` ${keys}`)),
    );
    const params = h("details.parameters", {}, h("summary", {}, "Parameters"), field("A JSON value for each placeholder", this.#params));
    this.#workbench = h("div.workbench", {}, toolbar, this.#schema.element, h("div.work", {}, h("div.typing", {}, this.#editor.view.dom), params, this.#output.element));
    this.#none.hidden = true;
    this.element = h("div.page.flush", {}, this.#problem, this.#none, this.#workbench);
  }

  /** Whatever fails, the typed text stays in reach. A call under way keeps its connection until it ends. */
  show(): void {
    if (this.#running) return;
    void attempt(this.#problem, async () => {
      await this.#picker.load();
      fill(this.#problem);
      this.#none.hidden = this.#picker.current !== undefined;
      this.#workbench.hidden = !this.#none.hidden && this.#editor.text === "";
    });
  }

  /** A result must never stand under another database's name. */
  #moved(): void {
    this.#shown = null;
    this.#output.clear();
    this.#schema.load(this.#picker.select.value);
  }

  #draw(): void {
    if (this.#output.current !== "Diagram") return;
    const { catalog, chosen } = this.#schema;
    const pane = fill(this.#output.panes.Diagram, diagramView(catalog.objects, chosen, (table) => this.#schema.choose(table)));
    pane.querySelector("[aria-current]")?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #typed(): Typed {
    const { selected, selectionStart, text } = this.#editor;
    return { connection: this.#picker.select.value, sql: selected || text, params: this.#params.value, start: selected ? selectionStart : [1, 1] };
  }

  /** One call at a time, during which the connection stays. `work` gives the line of status. */
  #call(view: View, work: (name: string, pane: HTMLElement) => Promise<string>): void {
    if (this.#running) return;
    const { status, panes } = this.#output;
    const standAt = (running: string | null, line: string) => {
      [this.#running, this.#cancel.hidden, this.#picker.select.disabled] = [running, !running, running !== null];
      fill(status, line);
    };
    const name = crypto.randomUUID();
    this.#output.switchTo(view);
    standAt(name, "Running…");
    let line = "";
    void attempt(panes[view], async () => (line = await work(name, panes[view]))).then(() => {
      standAt(null, line);
      this.show();
    });
  }

  #run(typed: Typed, offset = 0): void {
    this.#call("Result", async (name, pane) => {
      const began = performance.now();
      this.#shown = null;
      const answer = await call<Answer>("POST", "/editor/run", { ...typed, call: name, offset, maxRows: Number(this.#maxRows.value) });
      const time = `${grouped(Math.round(performance.now() - began))} ms`;
      if (answer.status === "pending_review" && answer.reviewId) return this.#review(answer.reviewId, pane);
      const shown = answer.rows?.length ?? 0;
      const next = h("button.link", { onclick: () => this.#run(typed, offset + shown) }, "Next rows");
      const cut = (more: string): Child => {
        const [before, after] = more.split(/; repeat with offset \d+\./);
        return after === undefined ? more : [`${before}.${after} `, answer.rows ? next : "Run that statement alone to page through it."];
      };
      fill(pane, resultsView(placed(answer, typed), offset, cut));
      if (answer.rows && !answer.reviewId) this.#shown = typed;
      return answer.rows ? `${count(shown, "row")} · ${time}` : time;
    });
  }

  async #review(id: string, pane: HTMLElement): Promise<string> {
    fill(this.#output.status, "In review");
    this.#cancel.hidden = true;
    const reviews = await showReview(id, true);
    const ending = (review: Review, index: number) => [
      reviews.length > 1 && h("h2", {}, index === 0 ? "Your write" : review.purpose),
      review.outcome ? outcomeView(review, true) : h("p", {}, "It is still running. Logs will show how it ends."),
    ];
    fill(pane, h("div.stack.remark", {}, reviews.map(ending)));
    if (reviews[0]?.statements.some(({ kind }) => /^(CREATE|ALTER|DROP|RENAME)/i.test(kind))) this.#schema.load(this.#picker.select.value);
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
  #showRows(table: DbObject): void {
    this.#editor.append(`SELECT * FROM ${partsOf(table).map(this.#schema.catalog.spell).join(".")}`);
    this.#run({ ...this.#typed(), params: "" });
  }
}
