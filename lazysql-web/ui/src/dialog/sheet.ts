// One review, from its first showing to its outcome.

import { call, failureOf, type Failure } from "../api";
import { catalogOf } from "../catalog";
import { HIDDEN, errorBox, fill, h } from "../dom";
import { Editor } from "../editor";
import { Actions, type Terms } from "./actions";
import { clock } from "./clock";
import { impactView } from "./impact";
import { outcomeView } from "./outcome";
import { askView, badgesView, headerView, paramsView, warningsView } from "./summary";
import type { Evidence, Open, Review } from "./types";

const EDIT_PAUSE_MS = 350;
/** A preview that comes this soon is drawn with the review, in one pass. */
const PREVIEW_PATIENCE_MS = 40;

export interface SheetEvents {
  ended(review: Review, wasDecidedHere: boolean): void;
  /** The reviewer is done with it, or has asked for the review `next`. */
  leave(next?: string): void;
}

function evidenceOf({ id, revision }: Review): Promise<Evidence> {
  return call("GET", `/reviews/${encodeURIComponent(id)}/evidence?revision=${revision}`);
}

/** Asks for a review's evidence, and waits for it only briefly. */
export async function askEarly(review: Review): Promise<{ revision: number; evidence: Promise<Evidence> } | undefined> {
  if (review.revision === null) return undefined;
  const evidence = evidenceOf(review);
  // The sheet reports a failure.
  await Promise.race([evidence.catch(() => {}), new Promise((late) => setTimeout(late, PREVIEW_PATIENCE_MS))]);
  return { revision: review.revision, evidence };
}

export class Sheet {
  readonly element: HTMLElement;
  readonly #parts = {
    header: h("div"),
    ask: h("section.ask"),
    warnings: h("div.stack"),
    badges: h("ul.chips", { "aria-label": "Statements" }),
    edited: h("span.edited"),
    params: h("div"),
    impact: h("section.stack", { "aria-label": "What it does", "aria-live": "polite" }),
    problem: h("div"),
    footer: h("div"),
  };
  readonly #progress = h("span");
  readonly #editor: Editor;
  readonly #actions: Actions;
  readonly #closed = new AbortController();
  readonly #path: string;
  /** Requests that change the review go one at a time, each from the revision before it. */
  #turn: Promise<void> = Promise.resolve();
  #typing: number | undefined;

  constructor(
    public review: Review,
    readonly events: SheetEvents,
    private early?: Awaited<ReturnType<typeof askEarly>>,
  ) {
    this.#path = `/reviews/${encodeURIComponent(review.id)}`;
    const draft = review.revision === null ? null : sessionStorage.getItem(`draft:${review.id}`);
    this.#editor = new Editor({ text: draft ?? review.sql, dialect: review.dialect, onChange: () => this.#typed() });
    this.#editor.compareWith(review.originalSql);
    // Keywords still complete without a catalog.
    const complete = () => catalogOf(review.connection).then((catalog) => this.#editor.complete(review.dialect, catalog), () => {});
    this.#editor.view.contentDOM.addEventListener("focus", complete, { once: true });
    const handlers = { approve: (terms: Terms) => this.#approve(terms), reject: (reason: string) => this.#decide("reject", { reason }) };
    this.#actions = new Actions(review.id, handlers, this.#closed.signal);

    const { header, ask, warnings, badges, edited, params, impact, problem, footer } = this.#parts;
    const sql = h("section.stack", { "aria-label": "SQL" }, h("div.row", {}, badges, edited), this.#editor.view.dom, params);
    this.element = h("div.sheet", {}, header, h("main", {}, ask, warnings, sql, impact), h("footer.stack", {}, problem, footer));
    this.#render();
    this.#sync();
  }

  close(): void {
    clearTimeout(this.#typing);
    this.#closed.abort();
    this.#editor.view.destroy();
  }

  /** Follows what the server says of this review; `undefined` once it has ended. */
  follow(open: Open | undefined): void {
    const { state, revision, statements } = this.review;
    const isRunning = open !== undefined && open.running !== null;
    this.#progress.textContent = open?.running && statements.length > 1 ? `statement ${open.running} of ${statements.length}, ` : "";
    const isCurrent = open ? (state === "running") === isRunning && (isRunning || open.revision === revision) : false;
    // An ending is decided a moment before its outcome is stored, so only the outcome is the last word.
    if (!isCurrent && !this.review.outcome) this.#reload();
  }

  /** Kept in the tab, so that one's own decision isn't someone else's after a reload. */
  get #isDecidedHere(): boolean {
    return sessionStorage.getItem("decided") === this.review.id;
  }

  set #isDecidedHere(isDecided: boolean) {
    sessionStorage.setItem("decided", isDecided ? this.review.id : "");
  }

  #reload(): void {
    this.#inTurn(async () => {
      const wasClean = this.#isClean();
      const { state, revision } = this.review;
      const review = await call<Review>("GET", this.#path);
      if (review.state === state && review.revision === revision && !review.outcome) return;
      this.#actions.pause();
      this.#take(review, wasClean);
    });
  }

  #inTurn(work: () => Promise<void>): void {
    this.#turn = this.#turn.then(work).catch((error) => this.#complain(failureOf(error)));
  }

  #complain(failure: Failure | null): void {
    fill(this.#parts.problem, failure && errorBox(failure));
  }

  #isClean(): boolean {
    return this.#editor.text === this.review.sql;
  }

  #take(review: Review, showsItsText: boolean): void {
    const wasOpen = this.review.outcome === null;
    if (!wasOpen || this.#closed.signal.aborted) return;
    this.review = review;
    if ((showsItsText || review.state !== "pending") && !this.#isClean()) this.#editor.text = review.sql;
    this.#render();
    this.#sync();
    if (review.outcome) this.events.ended(review, this.#isDecidedHere);
  }

  #typed(): void {
    this.#actions.offer(this.review, null);
    this.#parts.impact.classList.add("stale");
    // The draft is a convenience, and a huge one doesn't fit.
    if (this.#editor.view.state.doc.length < 1_000_000) sessionStorage.setItem(`draft:${this.review.id}`, this.#editor.text);
    clearTimeout(this.#typing);
    this.#typing = window.setTimeout(() => this.#sync(), EDIT_PAUSE_MS);
  }

  /** Sends the editor's text if it is new, and otherwise fetches the evidence for it. */
  #sync(): void {
    this.#inTurn(async () => {
      const { revision } = this.review;
      if (revision === null) return;
      if (!this.#isClean()) return this.#take(await call("POST", `${this.#path}/edit`, { revision, sql: this.#editor.text }), false);
      const asked = this.early?.revision === revision ? this.early.evidence : evidenceOf(this.review);
      this.early = undefined;
      const evidence = await asked;
      if (!this.#isClean() || this.review.revision !== revision) return;
      this.#complain(null);
      fill(this.#parts.impact, impactView(evidence)).classList.remove("stale");
      this.#actions.offer(this.review, evidence);
    });
  }

  #approve(terms: Terms): void {
    this.#actions.offer(this.review, null);
    this.#decide("approve", { revision: this.review.revision, ...terms });
  }

  /** Outside the turns, since a write may run for long, and its progress must still be fetched. */
  #decide(verb: string, body: object): void {
    this.#isDecidedHere = true;
    call<Review>("POST", `${this.#path}/${verb}`, body).then(
      (review) => this.#take(review, true),
      (error) => {
        this.#isDecidedHere = false;
        this.#reload();
        this.#sync();
        this.#inTurn(async () => this.#complain(failureOf(error)));
      },
    );
  }

  #render(): void {
    const { review } = this;
    const parts = this.#parts;
    const revert = () => (this.#editor.text = review.originalSql);
    fill(parts.header, headerView(review, () => this.#reload()));
    fill(parts.ask, askView(review));
    fill(parts.warnings, warningsView(review, review.sql.replaceAll("\r\n", "\n").search(HIDDEN) >= 0));
    fill(parts.badges, badgesView(review));
    fill(parts.edited, review.sql !== review.originalSql && ["Edited ", review.revision !== null && h("button.link", { onclick: revert }, "Revert")]);
    fill(parts.params, paramsView(review));
    this.#editor.setReadOnly(review.revision === null);
    this.#actions.offer(review, null);
    this.#complain(review.obstacle);
    if (review.outcome) fill(parts.impact, outcomeView(review, this.#isDecidedHere)).classList.remove("stale");
    else if (review.revision !== null && !parts.impact.hasChildNodes()) fill(parts.impact, h("p.muted", {}, "Finding the rows…"));
    const footer = this.#footer();
    if (parts.footer.firstChild !== footer) fill(parts.footer, footer);
  }

  #footer(): HTMLElement {
    const { state, obstacle, decided, outcome } = this.review;
    const post = <T>(verb: string, then: (answer: T) => void, body = {}) =>
      call<T>("POST", `${this.#path}/${verb}`, body).then(then, (error) => this.#complain(failureOf(error)));
    if (state === "running") {
      const cancel = h("button", { onclick: () => post("cancel", () => cancel.replaceChildren("Cancelling…")) }, "Cancel");
      const status = h("p.running", { role: "status" }, "Running: ", this.#progress, decided && clock(decided.time, "since"));
      return h("div.buttons", {}, status, this.review.cancellable && cancel);
    }
    if (state !== "pending") {
      const undo = () => post<{ reviewId: string }>("undo", ({ reviewId }) => this.events.leave(reviewId));
      return h("div.buttons", {}, outcome?.undoable && h("button", { onclick: undo }, "Undo"), h("button.primary", { onclick: () => this.events.leave() }, "Done"));
    }
    if (obstacle?.code !== "secret_needed") return this.#actions.element;
    const password = h("input", { type: "password", autocomplete: "off", "aria-label": "Password", placeholder: "Password" });
    const onsubmit = (event: Event) => {
      event.preventDefault();
      void post<Review>("password", (review) => this.#take(review, true), { password: password.value });
    };
    return h("div.stack", {}, h("div.buttons", {}, h("form", { onsubmit }, password, h("button", {}, "Connect"))), this.#actions.element);
  }
}
