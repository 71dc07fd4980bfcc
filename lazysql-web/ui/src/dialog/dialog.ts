// The review window: a queue of reviews, one of them shown, and the grants in force.

import { call, failureOf, stream } from "../api";
import { count, errorBox, fill, h } from "../dom";
import { clock } from "./clock";
import { ranNothing } from "./outcome";
import { Sheet, askEarly } from "./sheet";
import type { Review, Snapshot } from "./types";

/** Long enough to read why a review has gone. */
const FAREWELL_MS = 1200;

export class Dialog {
  readonly #queue = h("nav.queue", { "aria-label": "Waiting reviews" });
  readonly #grants = h("aside.grants", { "aria-label": "Grants" });
  readonly #stage = h("div.stage");
  readonly element = h("div.dialog", {}, this.#queue, this.#grants, this.#stage);
  #listening: AbortController | null = null;
  #snapshot: Snapshot = { reviews: [], grants: [] };
  #sheet: Sheet | null = null;
  #shownId: string | null = null;
  /** The reviews that were open while the shown one was. */
  #contemporaries: string[] = [];

  constructor() {
    document.addEventListener("visibilitychange", () => this.#listen());
    const id = sessionStorage.getItem("review");
    if (id) void this.#show(id);
    else this.#idle();
    this.#listen(true);
  }

  /** A hidden page with nothing to decide hangs up, so that the next review opens a window that is seen. */
  #listen(isFirst = false): void {
    const isWanted = isFirst || !document.hidden || this.#snapshot.reviews.length > 0;
    if (!isWanted) {
      this.#listening?.abort();
      this.#listening = null;
    } else if (!this.#listening) {
      const { signal } = (this.#listening = new AbortController());
      const lost = (error?: unknown) => !signal.aborted && this.#lost(error);
      stream<Snapshot>("/events", signal, (snapshot) => this.#take(snapshot)).then(lost, lost);
    }
  }

  /** A process that has gone has withdrawn its pending reviews, and can run nothing more. */
  #lost(error: unknown): void {
    const failure = failureOf(error);
    const wasPending = this.#sheet?.review.state === "pending" && this.#sheet.review.source === "mcp";
    this.#snapshot = { reviews: [], grants: [] };
    this.#renderBars();
    if (!this.#sheet?.review.outcome) this.#replace(null, h("main.empty", {}, h("h1", {}, "lazysql"), errorBox(failure)));
    if (wasPending && failure.code === "gone") setTimeout(() => window.close(), FAREWELL_MS);
  }

  #take(snapshot: Snapshot): void {
    this.#snapshot = snapshot;
    this.#follow();
    this.#advance();
    this.#renderBars();
    this.#listen();
  }

  #follow(): void {
    const open = this.#snapshot.reviews.find(({ id }) => id === this.#shownId);
    if (open) this.#contemporaries = this.#snapshot.reviews.map(({ id }) => id);
    if (this.#sheet?.review.id === this.#shownId) this.#sheet.follow(open);
  }

  /** A result gives way to a new review, but not to one that was waiting already. */
  #advance(): void {
    const hasEnded = this.#sheet?.review.id === this.#shownId && this.#sheet.review.outcome;
    const next = this.#waiting().find(({ id }) => !this.#shownId || (hasEnded && id !== this.#shownId && !this.#contemporaries.includes(id)));
    if (next) void this.#show(next.id);
  }

  #waiting(): Snapshot["reviews"] {
    return this.#snapshot.reviews.filter(({ queued }) => queued);
  }

  #renderBars(): void {
    const waiting = this.#waiting();
    const isPlain = waiting.every(({ id }) => id === this.#shownId);
    const tab = ({ id, kind, connection }: Snapshot["reviews"][number]) =>
      h("button", { "aria-current": id === this.#shownId ? "true" : undefined, onclick: () => this.#show(id) }, `${kind} · ${connection}`);
    fill(this.#queue, !isPlain && [h("span.muted", {}, `${waiting.length} waiting`), waiting.map(tab)]).hidden = isPlain;
    const grants = this.#snapshot.grants.map(({ id, client, connection, until, uses }) =>
      h(
        "p",
        {},
        h("span", {}, `${client ?? "An agent"} may make undoable writes on ${connection} for `, clock(until, "until"), ` (${count(uses, "write")} so far)`),
        h("button", { onclick: () => call("DELETE", `/grants/${id}`) }, "End now"),
      ),
    );
    fill(this.#grants, grants).hidden = grants.length === 0;
    document.title = waiting.length > 0 ? `(${waiting.length}) Review a write · lazysql` : "lazysql";
  }

  async #show(id: string): Promise<void> {
    if (id === this.#shownId) return;
    this.#shownId = id;
    sessionStorage.setItem("review", id);
    try {
      const review = await call<Review>("GET", `/reviews/${encodeURIComponent(id)}`);
      const early = await askEarly(review);
      if (this.#shownId !== id) return;
      const ended = ({ state }: Review, wasDecidedHere: boolean) => {
        if (ranNothing(state)) setTimeout(() => this.#shownId === id && this.#leave(), wasDecidedHere ? 0 : FAREWELL_MS);
        else this.#advance();
      };
      const sheet = new Sheet(review, { ended, leave: (next) => (next ? void this.#show(next) : this.#leave()) }, early);
      this.#replace(sheet, sheet.element);
      // It may have moved on between the last event and this answer.
      this.#follow();
      this.#renderBars();
    } catch (error) {
      this.#shownId = null;
      this.#replace(null, h("main.empty", {}, h("h1", {}, "lazysql"), errorBox(failureOf(error))));
    }
  }

  #leave(): void {
    const next = this.#waiting().find(({ id }) => id !== this.#shownId);
    if (next) return void this.#show(next.id);
    this.#idle();
    // A grant is ended here, so its window stays.
    if (this.#snapshot.grants.length === 0) window.close();
  }

  #idle(): void {
    this.#shownId = null;
    sessionStorage.removeItem("review");
    this.#replace(null, h("main.empty", {}, h("h1", {}, "Nothing to review"), h("p.muted", {}, "The next write will appear here. You can close this window.")));
  }

  #replace(sheet: Sheet | null, element: HTMLElement): void {
    this.#sheet?.close();
    this.#sheet = sheet;
    fill(this.#stage, element);
  }
}
