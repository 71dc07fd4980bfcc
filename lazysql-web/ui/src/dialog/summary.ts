// Who asks for what, where, and with which dangers.

import { count, h, type Child } from "../dom";
import { clock } from "./clock";
import type { Review } from "./types";

const MOST_WARNINGS = 8;

export function headerView(review: Review, onExpiry: () => void): Child {
  const isUrl = review.connection === review.target;
  return h(
    `header.where.${review.production ? "production" : ""}`,
    {},
    h(
      "div.title",
      {},
      review.environment && h("span.environment", {}, review.production ? "PRODUCTION" : review.environment),
      h("h1", {}, isUrl ? (review.target.split("/").pop() ?? "") : review.connection),
      review.state === "pending" && h("span.expiry", {}, "expires in ", clock(review.expires, "until", onExpiry)),
    ),
    h("p.target", {}, review.target),
  );
}

export function askView({ client, source, folder, purpose }: Review): Child {
  const who = client ?? { cli: "The command line", manual: "You" }[source] ?? source;
  return [
    h("p.muted", {}, h("strong", {}, who), source === "manual" ? " want to write" : " wants to write", source !== "manual" && folder && [", from ", h("code", {}, folder)]),
    purpose && h("blockquote.scroll", { tabindex: "0" }, purpose),
  ];
}

export function badgesView({ statements }: Review): Child {
  const kinds = new Map<string, { times: number; isRisky: boolean }>();
  for (const { kind, warnings } of statements) {
    const { times = 0, isRisky = false } = kinds.get(kind) ?? {};
    kinds.set(kind, { times: times + 1, isRisky: isRisky || warnings.length > 0 });
  }
  return [...kinds].map(([kind, { times, isRisky }]) => h(`li.chip.${isRisky ? "danger" : ""}`, {}, kind, times > 1 && ` × ${times}`));
}

/** A rule's first warning is always shown, so that many of one kind can't crowd out another. */
export function warningsView({ statements, cautions }: Review, hasHiddenText: boolean): Child {
  const all = statements.flatMap(({ warnings }, index) => warnings.map((warning) => ({ ...warning, number: index + 1 })));
  const rules = new Set<string>();
  const shown = all.filter(({ rule }, index) => (!rules.has(rule) && rules.add(rule)) || index < MOST_WARNINGS);
  return [
    shown.map(({ message, number }) => h("div.notice.danger", {}, statements.length > 1 && `Statement ${number}: `, message)),
    all.length > shown.length && h("div.notice.danger", {}, `${count(all.length - shown.length, "more warning")} of the same kinds.`),
    hasHiddenText && h("div.notice.danger", {}, "The SQL holds invisible or direction-changing characters, shown as U+…"),
    cautions.map((caution) => h("div.notice.warning", {}, caution)),
  ];
}

export function paramsView({ params }: Review): Child {
  return params.length > 0 && h("ol.params.scroll", { "aria-label": "Parameters", tabindex: "0" }, params.map((value, index) => h("li", {}, `Parameter ${index + 1}: `, h("code", {}, value))));
}
