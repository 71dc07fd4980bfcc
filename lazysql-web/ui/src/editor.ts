// The SQL editor.

import { autocompletion, completionKeymap, type CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { MSSQL, MySQL, PostgreSQL, SQLite, StandardSQL, sql, type SQLDialect, type SQLNamespace } from "@codemirror/lang-sql";
import { HighlightStyle, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { unifiedMergeView } from "@codemirror/merge";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, drawSelection, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { DbObject } from "./catalog";
import { HIDDEN, codePoint, h } from "./dom";

const DIALECTS: Record<string, SQLDialect> = { postgres: PostgreSQL, mysql: MySQL, mssql: MSSQL, sqlite: SQLite };

const colours = HighlightStyle.define([
  { tag: tags.keyword, class: "sql-keyword" },
  { tag: [tags.string, tags.special(tags.string)], class: "sql-string" },
  { tag: [tags.number, tags.bool, tags.null], class: "sql-number" },
  { tag: tags.comment, class: "sql-comment" },
]);

export interface EditorOptions {
  text: string;
  dialect: string;
  onChange?: () => void;
  /** Makes it a person's own editor: Ctrl+Enter calls this, and pasted line ends of any kind are line ends. */
  onRun?: () => void;
  onSelect?: () => void;
}

export class Editor {
  readonly view: EditorView;
  readonly #language = new Compartment();
  readonly #diff = new Compartment();
  readonly #lock = new Compartment();

  constructor({ text, dialect, onChange, onRun, onSelect }: EditorOptions) {
    const run = () => (onRun?.(), true);
    this.view = new EditorView({
      doc: text,
      extensions: [
        EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? ""),
        EditorView.contentAttributes.of({ "aria-label": "SQL", tabindex: "0" }),
        // In a review, a carriage return must not become a line feed, as it would in strings too.
        onRun ? [keymap.of([{ key: "Mod-Enter", run }]), placeholder("SELECT …"), drawSelection()] : EditorState.lineSeparator.of("\n"),
        highlightSpecialChars({ specialChars: HIDDEN, render: (code) => h("span.hidden-char", {}, codePoint(code)) }),
        EditorView.lineWrapping,
        lineNumbers(),
        history(),
        bracketMatching(),
        autocompletion(),
        syntaxHighlighting(colours),
        keymap.of([...completionKeymap, ...defaultKeymap, ...historyKeymap]),
        this.#language.of(language(dialect)),
        this.#diff.of([]),
        this.#lock.of([]),
        EditorView.updateListener.of((update) => update.docChanged && onChange?.()),
        EditorView.updateListener.of((update) => (update.selectionSet || update.docChanged) && onSelect?.()),
      ],
    });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  get selected(): string {
    const { from, to } = this.view.state.selection.main;
    return this.view.state.sliceDoc(from, to);
  }

  set text(text: string) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
  }

  setReadOnly(isReadOnly: boolean): void {
    this.view.dispatch({ effects: this.#lock.reconfigure(EditorState.readOnly.of(isReadOnly)) });
  }

  /** Marks how the text differs from `original`. */
  compareWith(original: string): void {
    const options = { original: this.view.state.toText(original), mergeControls: false, gutter: false };
    this.view.dispatch({ effects: this.#diff.reconfigure(unifiedMergeView(options)) });
  }

  /** Adds a statement at the end, and selects it. */
  append(statement: string): void {
    const { length } = this.view.state.doc;
    const gap = this.text.trim() === "" ? "" : this.text.trimEnd().endsWith(";") ? "\n\n" : "\n;\n";
    const anchor = length + gap.length;
    this.view.dispatch({ changes: { from: length, insert: `${gap}${statement};` }, selection: { anchor, head: anchor + statement.length }, scrollIntoView: true });
  }

  /** Highlights `dialect`, and completes the tables and columns of `objects`. */
  complete(dialect: string, objects: DbObject[]): void {
    const schema: Record<string, SQLNamespace> = Object.create(null);
    for (const { schema: owner, name, needsSchema, columns } of objects) {
      const path = (needsSchema ? [owner, name] : [name]).map((part) => part.replaceAll(".", "\\.")).join(".");
      if (columns) schema[path] = columns.map((column) => column.name);
    }
    this.view.dispatch({ effects: this.#language.reconfigure(language(dialect, schema)) });
  }
}

function language(name: string, schema?: Record<string, SQLNamespace>): Extension {
  const support = sql({ dialect: DIALECTS[name] ?? StandardSQL, schema, upperCaseKeywords: true });
  return [support, schema ? support.language.data.of({ autocomplete: mentionedColumns(schema) }) : []];
}

/** The library completes a column only after its table's name, so this adds those of the tables in the text. */
function mentionedColumns(schema: Record<string, SQLNamespace>): CompletionSource {
  const byName = new Map(Object.entries(schema).map(([table, columns]) => [table.toLowerCase(), columns as string[]]));
  return (context) => {
    const word = context.matchBefore(/[\w.]*/);
    if (!word || word.text.includes(".") || (!word.text && !context.explicit)) return null;
    const nearby = context.state.sliceDoc(Math.max(0, context.pos - 5000), context.pos + 5000).toLowerCase();
    const columns = new Set([...new Set(nearby.match(/[\w.]+/g))].flatMap((table) => byName.get(table) ?? []));
    return { from: word.from, options: [...columns].map((label) => ({ label, type: "property", boost: 1 })), validFor: /^\w*$/ };
  };
}
