// The review dialog, inside the console.

import { call, stream } from "../api";
import { ranNothing } from "../dialog/outcome";
import { Sheet } from "../dialog/sheet";
import type { Review, Snapshot } from "../dialog/types";
import { fill, h } from "../dom";
import { attempt, modal } from "./widgets";

const SHOWN = "console-review";

/**
 * Shows review `id`, and any undo that follows from it, and gives them all as they stood on closing.
 * Closing rejects a review that was opened here by hand, since nobody else would come back to it.
 */
export async function showReview(id: string, isOwn: boolean): Promise<Review[]> {
  const fetchReview = (own: string) => call<Review>("GET", `/reviews/${encodeURIComponent(own)}`);
  const first = await fetchReview(id);
  const [stage, problem, listening] = [h("div.stage"), h("div"), new AbortController()];
  const close = h("button.link", { onclick: () => element.close() }, "Close");
  // The focus rests on the window, where no key does anything.
  const element = modal("review", "Review", h("div.dialog", { tabindex: "-1", autofocus: true }, h("div.bar", {}, "Review a write", close), problem, stage));
  // In the editor, Escape is for completions, and must not throw an edit away.
  stage.addEventListener("keydown", (event) => event.key === "Escape" && (event.target as Element).closest(".cm-editor") && event.preventDefault());
  const earlier: Review[] = [];
  let snapshot: Snapshot | undefined;
  const follow = () => snapshot && sheet.follow(snapshot.reviews.find((open) => open.id === sheet.review.id));
  const leave = (next?: string) => {
    if (!next) return element.close();
    void attempt(problem, async () => {
      const undo = await fetchReview(next);
      earlier.push(sheet.review);
      sheet.close();
      isOwn = true;
      sheet = create(undo);
      follow();
    });
  };
  const create = (review: Review) => {
    const created = new Sheet(review, { ended: ({ state }, wasDecidedHere) => wasDecidedHere && ranNothing(state) && element.close(), leave });
    fill(stage, created.element);
    sessionStorage.setItem(SHOWN, JSON.stringify({ id: review.id, isOwn }));
    return created;
  };
  let sheet = create(first);
  const take = (latest: Snapshot) => {
    snapshot = latest;
    follow();
  };
  // The console itself says when its process has gone.
  stream<Snapshot>("/events?console=true", listening.signal, take).catch(() => {});

  await new Promise((closed) => element.addEventListener("close", closed));
  sessionStorage.removeItem(SHOWN);
  listening.abort();
  sheet.close();
  const last = await fetchReview(sheet.review.id);
  if (!isOwn || last.state !== "pending") return [...earlier, last];
  return [...earlier, await call<Review>("POST", `/reviews/${encodeURIComponent(last.id)}/reject`, { reason: "closed without running it" })];
}

/** Brings back the review that was open before a reload. One that has gone since needs no word. */
export function resumeReview(): void {
  const shown: { id: string; isOwn: boolean } | null = JSON.parse(sessionStorage.getItem(SHOWN) ?? "null");
  if (shown) showReview(shown.id, shown.isOwn).catch(() => sessionStorage.removeItem(SHOWN));
}
