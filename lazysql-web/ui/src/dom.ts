// Builds elements. Every string becomes a text node, so nothing from a database or an agent can become markup.

import type { Failure } from "./api";

export type Child = Node | string | null | undefined | false | Child[];
type Attributes = Record<string, string | boolean | undefined | ((event: Event) => void)>;

/** Characters that draw nothing, steer the text around them, or pass for a plain space. */
export const HIDDEN = /(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

export function codePoint(code: number): string {
  return `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** `h("button.primary", { onclick }, "Run")`. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K | `${K}.${string}`,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name as K);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replaces an element's children. */
export function fill<E extends ParentNode>(element: E, ...children: Child[]): E {
  const content = document.createDocumentFragment();
  const add = (child: Child): void => {
    if (Array.isArray(child)) child.forEach(add);
    else if (typeof child === "string") reveal(child, content);
    else if (child) content.append(child);
  };
  children.forEach(add);
  element.replaceChildren(content);
  return element;
}

/** Past this many in one text, the marks are plain text: each element costs time. */
const MOST_MARKS = 500;

function reveal(text: string, into: DocumentFragment): void {
  const name = (character: string) => codePoint(character.codePointAt(0) ?? 0);
  let [end, marks] = [0, 0];
  for (const match of text.matchAll(HIDDEN)) {
    if (++marks > MOST_MARKS) break;
    into.append(text.slice(end, match.index), h("span.hidden-char", {}, name(match[0])));
    end = match.index + match[0].length;
  }
  into.append(marks > MOST_MARKS ? text.slice(end).replace(HIDDEN, (character) => `‹${name(character)}›`) : text.slice(end));
}

/** A whole number with commas. The browser's own formatter would first load its data, which delays the dialog. */
export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** `3 rows`, `1 row`. */
export function count(amount: number, noun: string): string {
  return `${grouped(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function sentence(text: string): string {
  return /^[a-z']+[ ,;]/.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}

export function errorBox({ message, help, line, column }: Failure): HTMLElement {
  const place = line === undefined ? "" : ` (line ${line}, column ${column})`;
  // A last bracket names the command line's flags, which a page doesn't have.
  const advice = help?.replace(/ \([^()]*--[a-z][^()]*\)$/, "");
  return h("div.notice.danger", { role: "alert" }, h("strong", {}, sentence(message), place), advice && h("p", {}, sentence(advice)));
}
