// The controls that the console's pages share.

import { failureOf } from "../api";
import { errorBox, fill, h, type Child } from "../dom";

/** A page keeps its state while another is shown. */
export interface Page {
  readonly element: HTMLElement;
  /** Called whenever it comes into view. */
  show(): void;
}

export function pageHeader(title: string, about: string, ...actions: Child[]): HTMLElement {
  return h("header.page-header", {}, h("div", {}, h("h1", {}, title), h("p.muted", {}, about)), h("div.actions", {}, actions));
}

export function emptyState(title: string, advice: Child, ...actions: Child[]): HTMLElement {
  return h("div.empty", {}, h("h2", {}, title), h("p.muted", {}, advice), h("div.actions", {}, actions));
}

export function field(label: string, control: HTMLElement, hint?: Child): HTMLElement {
  return h("div.field", {}, h("label", {}, h("span", {}, label), control), hint && h("small.muted", {}, hint));
}

export function input(value = "", placeholder = "", type = "text"): HTMLInputElement {
  const element = h("input", { type, placeholder, autocomplete: "off", spellcheck: "false", autocapitalize: "off" });
  element.value = value;
  return element;
}

export function select(options: [value: string, label: string][], value?: string, label?: string): HTMLSelectElement {
  const element = h("select", { "aria-label": label });
  offer(element, options, value);
  return element;
}

/** Replaces the options, and keeps the choice if it is still among them. */
export function offer(element: HTMLSelectElement, options: [value: string, label: string][], value = element.value): void {
  fill(element, options.map(([own, label]) => h("option", { value: own }, label)));
  if (options.some(([own]) => own === value)) element.value = value;
}

export function checkbox(isOn: boolean, label?: string): HTMLInputElement {
  return h("input", { type: "checkbox", checked: isOn, "aria-label": label });
}

export function check(box: HTMLInputElement, ...label: Child[]): HTMLElement {
  return h("label.check", {}, box, h("span", {}, label));
}

/** A switch that shows what is saved, and never what was only asked for. */
export function toggle(label: string, isOn: boolean, flip: (isOn: boolean) => unknown, isDisabled = false): HTMLElement {
  const attributes = { type: "button", role: "switch", "aria-label": label, "aria-checked": String(isOn), disabled: isDisabled };
  return h("button.switch", { ...attributes, onclick: () => flip(!isOn) });
}

export function environmentChip({ environment, production }: { environment?: string | null; production: boolean }): Child {
  return (environment || production) && h(`span.chip.${production ? "production" : ""}`, {}, environment ?? "prod");
}

export function notice(tone: "good" | "warning" | "", ...lines: (string | false | null | undefined)[]): HTMLElement {
  return h(`div.notice.${tone}`, { role: "status" }, lines.map((line) => line && h("p", {}, line)));
}

/** Runs `work`, and shows its failure in `outlet`. */
export async function attempt(outlet: HTMLElement, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    fill(outlet, errorBox(failureOf(error)));
  }
}

/** A button that runs `work` once at a time. It isn't `disabled` meanwhile, which would drop the focus. */
export function action(look: string, label: string, outlet: HTMLElement, work: () => Promise<unknown>, name?: string): HTMLButtonElement {
  const button = h(`button.${look}`, { type: "button", "aria-label": name }, label);
  button.addEventListener("click", async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    fill(outlet);
    await attempt(outlet, work);
    button.ariaDisabled = null;
  });
  return button;
}

export function copyButton(label: string, text: () => string): HTMLElement {
  const say = (outcome: string) => {
    button.textContent = outcome;
    setTimeout(() => (button.textContent = label), 1500);
  };
  const copy = () => navigator.clipboard.writeText(text()).then(() => say("Copied"), () => say("Can't copy"));
  const button = h("button.small", { type: "button", onclick: copy }, label);
  return button;
}

/** Draws `element` anew, and gives the focus back to the control of the same name. */
export function redraw(element: HTMLElement, ...children: Child[]): void {
  const name = element.contains(document.activeElement) ? document.activeElement?.ariaLabel : null;
  fill(element, ...children);
  if (name) element.querySelector<HTMLElement>(`[aria-label="${CSS.escape(name)}"]`)?.focus();
}

/** A modal window that removes itself when it closes. */
export function modal(look: string, label: string, ...children: Child[]): HTMLDialogElement {
  const element = h(`dialog.modal.${look}`, { "aria-label": label, onclose: () => element.remove() }, children);
  document.body.append(element);
  element.showModal();
  return element;
}

/** A modal form. It closes once `submit` has succeeded, and otherwise shows why not. */
export function ask(title: string, body: Child, verb: string, submit: () => Promise<unknown>, options: AskOptions = {}): HTMLDialogElement {
  const { outlet = h("div.stack"), others, isHarmful } = options;
  const confirm = action(isHarmful ? "primary.danger" : "primary", verb, outlet, () => submit().then(() => element.close()));
  confirm.type = "submit";
  const cancel = h("button", { type: "button", onclick: () => element.close(), autofocus: isHarmful }, "Cancel");
  const footer = h("footer", {}, outlet, h("div.actions", {}, others, h("span.gap"), cancel, confirm));
  // An error or a test's result is about the form as it was.
  const form = h("form", { onsubmit: (event) => event.preventDefault(), oninput: () => fill(outlet) }, h("h2", {}, title), h("div.body", {}, body), footer);
  const element = modal("form", title, form);
  return element;
}

interface AskOptions {
  outlet?: HTMLElement;
  others?: Child;
  isHarmful?: boolean;
}

/** Buttons of which one is pressed, for the views of one thing. */
export function views<T extends string>(label: string, names: readonly T[], current: T, choose: (name: T) => void): HTMLElement {
  const button = (name: T) => {
    const onclick = () => {
      buttons.forEach((other, index) => (other.ariaPressed = String(names[index] === name)));
      choose(name);
    };
    return h("button", { type: "button", "aria-pressed": String(name === current), onclick }, name);
  };
  const buttons = names.map(button);
  return h("div.views", { role: "group", "aria-label": label }, buttons);
}

export function facts(pairs: [label: string, value: Child][]): HTMLElement {
  return h("dl.facts", {}, pairs.map(([label, value]) => value && [h("dt", {}, label), h("dd", {}, value)]));
}

export function listTable(label: string, head: Child[], rows: Child): HTMLElement {
  return h("table.list", { "aria-label": label }, h("thead", {}, h("tr", {}, head.map((name) => h("th", { scope: "col" }, name)))), h("tbody", {}, rows));
}
