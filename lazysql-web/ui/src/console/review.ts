// The review dialog, inside the console.

import { call, stream } from "../api";
import { ranNothing } from "../dialog/outcome";
import { Sheet } from "../dialog/sheet";
import type { Review, Snapshot } from "../dialog/types";
import { fill, h } from "../dom";
import { attempt, modal } from "./widgets";

/**
 * Shows review `id`, and any undo that follows from it, and gives the last one as it stood on closing.
 * Closing rejects a review that was opened here by hand, since nobody else would come back to it.
 */
export async function showReview(id: string, isOwn: boolean): Promise<Review> {
  const fetchReview = (own: string) => call<Review>("GET", `/reviews/${encodeURIComponent(own)}`);
  const first = await fetchReview(id);
  const [stage, problem, listening] = [h("div.stage"), h("div"), new AbortController()];
  const close = h("button.link", { onclick: () => element.close() }, "Close");
  // The focus rests on the window, where no key does anything.
  const element = modal("review", "Review", h("div.dialog", { tabindex: "-1", autofocus: true }, h("div.bar", {}, "Review a write", close), problem, stage));
  let snapshot: Snapshot | undefined;
  const follow = () => snapshot && sheet.follow(snapshot.reviews.find((open) => open.id === sheet.review.id));
  const leave = (next?: string) => {
    if (!next) return element.close();
    void attempt(problem, async () => {
      const undo = await fetchReview(next);
      sheet.close();
      [sheet, isOwn] = [create(undo), true];
      follow();
    });
  };
  const create = (review: Review) => {
    const created = new Sheet(review, { ended: ({ state }, wasDecidedHere) => wasDecidedHere && ranNothing(state) && element.close(), leave });
    fill(stage, created.element);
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
  listening.abort();
  sheet.close();
  const last = await fetchReview(sheet.review.id);
  if (!isOwn || last.state !== "pending") return last;
  return call<Review>("POST", `/reviews/${encodeURIComponent(last.id)}/reject`, { reason: "closed without running it" });
}
