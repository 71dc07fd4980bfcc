// The lower half of the SQL editor: the last result, plan and diagram.

import { fill, h, type Child } from "../../dom";
import { emptyState, views } from "../widgets";

const VIEWS = ["Result", "Plan", "Diagram"] as const;
export type View = (typeof VIEWS)[number];

export class Output {
  readonly #bar = h("div");
  readonly status = h("p.muted", { role: "status" });
  readonly panes: Record<View, HTMLElement> = { Result: pane("Result"), Plan: pane("Plan"), Diagram: pane("Diagram") };
  readonly element: HTMLElement;
  current: View = "Result";

  constructor(
    readonly onView: () => void,
    actions: Child,
  ) {
    this.element = h("section.output", {}, h("div.toolbar", {}, this.#bar, this.status, h("span.gap"), actions), Object.values(this.panes));
    this.clear();
  }

  clear(): void {
    fill(this.status);
    fill(this.panes.Result, emptyState("Nothing has run yet", "A read runs at once. A write is shown to you first, with the rows that it changes."));
    fill(this.panes.Plan, emptyState("No plan yet", "Explain shows how the engine would run a statement, without running it."));
    this.switchTo(this.current);
  }

  switchTo(view: View): void {
    const choose = (chosen: View) => {
      this.#reveal(chosen);
      this.onView();
    };
    fill(this.#bar, views("Output", VIEWS, view, choose));
    this.#reveal(view);
  }

  #reveal(view: View): void {
    this.current = view;
    VIEWS.forEach((name) => (this.panes[name].hidden = name !== view));
  }
}

function pane(label: string): HTMLElement {
  return h("div.pane", { tabindex: "0", role: "group", "aria-label": label });
}
