// The reviewer's choices for a pending write.

import { fill, h } from "../dom";
import { Arming } from "./arming";
import type { Evidence, Review } from "./types";

export interface Terms {
  ceiling: number | null;
  typedName: string;
  grant: boolean;
}

interface Handlers {
  approve(terms: Terms): void;
  reject(reason: string): void;
}

export class Actions {
  readonly element: HTMLElement;
  readonly #terms = h("div.terms");
  readonly #reason = h("input", { type: "text", "aria-label": "Reason for rejecting", placeholder: "Reason for rejecting (optional)" });
  readonly #name = h("input", { type: "text", autocomplete: "off", spellcheck: "false", oninput: () => this.#refresh() });
  readonly #ceiling = h("input", { type: "number", min: "0", step: "1", placeholder: "any number of", oninput: () => this.#refresh() });
  readonly #grant = h("input", { type: "checkbox" });
  // Never `disabled`, which would drop the focus, and never a form's default button.
  readonly #run = h("button.primary", { type: "button" }, "Run query");
  readonly #arming: Arming;
  #evidence: Evidence | null = null;

  constructor(id: string, handlers: Handlers, signal: AbortSignal) {
    this.#arming = new Arming(() => this.#refresh(), signal);
    this.#reason.value = sessionStorage.getItem(`reason:${id}`) ?? "";
    this.#reason.addEventListener("input", () => sessionStorage.setItem(`reason:${id}`, this.#reason.value));
    this.#run.addEventListener("click", () => {
      if (!this.#canRun()) return;
      const ceiling = this.#ceiling.isConnected && this.#ceiling.value !== "" ? this.#ceiling.valueAsNumber : null;
      handlers.approve({ ceiling, typedName: this.#name.value, grant: this.#grant.isConnected && this.#grant.checked });
    });
    const reject = (event: Event) => {
      event.preventDefault();
      handlers.reject(this.#reason.value);
    };
    const rejecting = h("form", { onsubmit: reject }, this.#reason, h("button", {}, "Reject"));
    this.element = h("div", {}, this.#terms, h("div.buttons", {}, rejecting, this.#run));
    this.#refresh();
  }

  /** Nothing can be run without the evidence for the text that is shown. */
  offer(review: Review, evidence: Evidence | null): void {
    this.#evidence = evidence;
    this.#name.value = "";
    this.#run.classList.toggle("danger", review.production);
    fill(
      this.#terms,
      evidence?.impact.statements.some((statement) => statement.takesCeiling) && h("label", {}, "Roll back past ", this.#ceiling, " rows"),
      evidence?.grantable && h("label", {}, this.#grant, " Also allow this agent's undoable writes here for 15 minutes"),
      evidence?.nameToType && h("label.harm", {}, "This destroys production data. Type ", h("code", {}, evidence.nameToType), " to confirm: ", this.#name),
    );
    this.#refresh();
  }

  /** Pauses again, because what is shown has changed by no doing of the reviewer's. */
  pause(): void {
    this.#arming.reset();
  }

  #canRun(): boolean {
    const name = this.#evidence?.nameToType;
    const isConfirmed = !name || this.#name.value.trim() === name;
    return this.#evidence !== null && this.#arming.isArmed && isConfirmed && this.#ceiling.validity.valid;
  }

  #refresh(): void {
    this.#run.setAttribute("aria-disabled", String(!this.#canRun()));
  }
}
