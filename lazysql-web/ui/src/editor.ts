// The SQL editor.

import { autocompletion, completionKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { unifiedMergeView } from "@codemirror/merge";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, drawSelection, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { NO_CATALOG, type Catalog } from "./catalog";
import { HIDDEN, codePoint, h } from "./dom";
import { language } from "./language";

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
        this.#language.of(language(dialect, NO_CATALOG)),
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

  /** Where the selection starts, as a line and a column from 1. */
  get selectionStart(): [line: number, column: number] {
    const { from } = this.view.state.selection.main;
    const line = this.view.state.doc.lineAt(from);
    return [line.number, from - line.from + 1];
  }

  /** Highlights `dialect`, and completes the tables and columns of `catalog`. */
  complete(dialect: string, catalog: Catalog): void {
    this.view.dispatch({ effects: this.#language.reconfigure(language(dialect, catalog)) });
  }
}
