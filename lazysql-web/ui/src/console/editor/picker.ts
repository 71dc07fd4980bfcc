// The connection on which the SQL editor runs.

import { call } from "../../api";
import { fill, h } from "../../dom";
import { ask, environmentChip, field, input, offer, select } from "../widgets";

export interface Usable {
  name: string;
  /** Null where it has a problem. */
  target: string | null;
  dialect: string | null;
  readOnly: boolean;
  environment: string | null;
  production: boolean;
  /** Whether any database of its server can be named. */
  offersAny: boolean;
}

export class Picker {
  readonly select = select([], undefined, "Connection");
  readonly #marks = h("span.actions");
  readonly element = h("span.actions", {}, this.select, this.#marks);
  #all: Usable[] = [];
  current: Usable | undefined;

  /** `onMove` is called whenever the choice comes to mean another database, also under the same name. */
  constructor(readonly onMove: () => void) {
    this.select.addEventListener("change", () => this.#take());
  }

  async load(wanted?: string): Promise<void> {
    // Asked twice, since the person may choose another while the list is on its way.
    const chosen = () => wanted ?? sessionStorage.getItem("connection") ?? "";
    this.#all = await call<Usable[]>("GET", `/editor/connections?${new URLSearchParams({ also: chosen() })}`);
    offer(this.select, this.#all.map(({ name }) => [name, name]), chosen());
    this.#take();
  }

  #take(): void {
    const [before, usable] = [this.current, this.#all.find(({ name }) => name === this.select.value)];
    this.current = usable;
    if (!usable) return;
    sessionStorage.setItem("connection", usable.name);
    const server = this.#all.find(({ name, offersAny }) => offersAny && name === usable.name.split("/")[0]);
    const other = server && h("button.link", { onclick: () => this.select.disabled || this.#askDatabase(server.name) }, "Another database…");
    fill(this.#marks, environmentChip(usable), usable.readOnly && h("span.chip", {}, "read-only"), other);
    if (usable.name !== before?.name || usable.target !== before.target) this.onMove();
  }

  #askDatabase(server: string): void {
    const database = input();
    const use = async () => {
      const name = `${server}/${database.value.trim()}`;
      // A name that can't be used fails here, with the reason.
      await call("GET", `/objects?${new URLSearchParams({ connection: name })}`);
      await this.load(name);
    };
    ask(`Another database of ${server}`, field("Database", database), "Use it", use);
  }
}
