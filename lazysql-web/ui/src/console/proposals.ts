// The writes that wait without an agent: those of `lazysql propose` and `lazysql undo`.

import { clock } from "../dialog/clock";
import { h } from "../dom";
import type { Inbox, Proposal } from "./inbox";
import { showReview } from "./review";
import { action, emptyState, environmentChip, listTable, pageHeader, redraw, type Page } from "./widgets";

export class ProposalsPage implements Page {
  readonly #outlet = h("div");
  readonly #list = h("div");
  readonly element = h("div.page", {}, pageHeader("Proposals", "Writes that wait for your decision. An agent's own call opens its own dialog."), this.#outlet, this.#list);

  constructor(readonly inbox: Inbox) {
    inbox.addEventListener("change", () => this.show());
  }

  show(): void {
    const { proposals } = this.inbox;
    const advice = ["A script or a colleague's agent can leave one with ", h("code", {}, "lazysql propose CONNECTION SQL"), "."];
    const head = ["Connection", "Write", "Expires in", h("span.unseen", {}, "Actions")];
    redraw(this.#list, proposals.length === 0 ? emptyState("Nothing waits for you", advice) : listTable("Proposals", head, proposals.map((it) => this.#row(it))));
  }

  #row(proposal: Proposal): HTMLElement {
    const { id, connection, purpose, sql, expires } = proposal;
    return h(
      "tr",
      {},
      h("td", {}, h("strong", {}, connection), " ", environmentChip(proposal)),
      h("td.wide", {}, purpose && h("p", {}, purpose), h("code.muted", {}, sql.replace(/[\r\n]+/g, " "))),
      h("td", {}, clock(expires, "until")),
      h("td.end", {}, action("small", "Review", this.#outlet, () => showReview(id, false), `Review ${id}`)),
    );
  }
}
