// The main window: its navigation, and the page that the address names.

import { errorBox, fill, h } from "../dom";
import { ConnectionsPage } from "./connections/page";
import { EditorPage } from "./editor/page";
import { Inbox } from "./inbox";
import { LogsPage } from "./logs/page";
import { ProposalsPage } from "./proposals";
import { resumeReview } from "./review";
import { SettingsPage } from "./settings";
import { ToolsPage } from "./tools";
import type { Page } from "./widgets";

interface Route {
  name: string;
  title: string;
  create(inbox: Inbox): Page;
  waiting?(inbox: Inbox): number;
}

const HOME: Route = { name: "connections", title: "Connections", create: (inbox) => new ConnectionsPage(inbox), waiting: ({ requests }) => requests.length };
const ROUTES: Route[] = [
  HOME,
  { name: "editor", title: "SQL editor", create: (inbox) => new EditorPage(inbox) },
  { name: "proposals", title: "Proposals", create: (inbox) => new ProposalsPage(inbox), waiting: ({ proposals }) => proposals.length },
  { name: "logs", title: "Logs", create: () => new LogsPage() },
  { name: "tools", title: "AI tools", create: () => new ToolsPage() },
  { name: "settings", title: "Settings", create: () => new SettingsPage() },
];

export class Console {
  readonly #inbox = new Inbox();
  readonly #links = ROUTES.map((route) => ({ route, link: h("a", { href: `#/console/${route.name}` }, route.title) }));
  readonly #problem = h("div.banner");
  readonly #main = h("main");
  readonly #pages = new Map<Route, Page>();
  readonly element = h(
    "div.console",
    {},
    h("nav", { "aria-label": "Pages" }, h("p.brand", {}, "lazysql"), this.#links.map(({ link }) => link)),
    h("div.content", {}, this.#problem, this.#main),
  );

  constructor() {
    window.addEventListener("hashchange", () => this.#navigate());
    this.#inbox.addEventListener("change", () => this.#takeInbox());
    this.#inbox.follow();
    this.#navigate();
    resumeReview();
  }

  #navigate(): void {
    const route = ROUTES.find(({ name }) => location.hash === `#/console/${name}`) ?? HOME;
    this.#links.forEach(({ route: own, link }) => (link.ariaCurrent = own === route ? "page" : null));
    document.title = `${route.title} · lazysql`;
    const page = this.#pages.get(route) ?? route.create(this.#inbox);
    if (!this.#pages.has(route)) this.#main.append(page.element);
    this.#pages.set(route, page);
    this.#pages.forEach((other) => (other.element.hidden = other !== page));
    page.show();
  }

  #takeInbox(): void {
    fill(this.#problem, this.#inbox.problem && errorBox(this.#inbox.problem));
    for (const { route, link } of this.#links) {
      const waiting = route.waiting?.(this.#inbox) ?? 0;
      fill(link, route.title, waiting > 0 && [" ", h("span.chip.warning", {}, String(waiting), h("span.unseen", {}, " waiting"))]);
    }
  }
}
