// Where a connection leads: the fields that its driver describes, or a URL.

import { fill, h } from "../../dom";
import { isDesktop, pickFile } from "../../shell";
import { field, input, select } from "../widgets";
import type { Driver, Entry, Values } from "./types";

export type Start = Partial<Pick<Entry, "driver" | "url" | "fields">>;
type Address = { url: string } | { driver: string; fields: Values };

export class AddressFields {
  readonly kind: HTMLSelectElement;
  readonly element = h("div.fields");
  readonly #url: HTMLInputElement;
  /** What was typed survives a change of engine. */
  readonly #values: Values;

  constructor(
    readonly drivers: Driver[],
    start: Start,
  ) {
    const described = drivers.filter(({ form }) => form.fields.length > 0);
    const first = start.fields ? start.driver : start.url === undefined ? described[0]?.name : "";
    this.kind = select([...described.map(({ name, label }): [string, string] => [name, label]), ["", "A URL or connection string"]], first ?? "");
    this.kind.addEventListener("change", () => {
      delete this.#values.port;
      this.#render();
    });
    this.#url = input(start.url ?? "", start.url === null ? "unchanged" : "postgres://app@db.example.com/shop");
    this.#values = { ...start.fields };
    this.#render();
  }

  get isFile(): boolean {
    return this.#driver?.form.isFile ?? false;
  }

  get value(): Address {
    const driver = this.#driver;
    if (!driver) return { url: this.#url.value };
    return { driver: driver.name, fields: Object.fromEntries(driver.form.fields.map(({ name }) => [name, this.#values[name] ?? ""])) };
  }

  get #driver(): Driver | undefined {
    return this.drivers.find(({ name }) => name === this.kind.value);
  }

  #render(): void {
    const hint = "As your application has it. It may hold ${VARIABLES}, and a password in it is stored apart.";
    const form = this.#driver?.form;
    fill(this.element, form ? form.fields.map((own, index) => this.#field(own, form.isFile && index === 0)) : h("div.full", {}, field("URL", this.#url, hint)));
  }

  #field({ name, label, hint, choices }: Driver["form"]["fields"][number], isPath: boolean): HTMLElement {
    const options = ["", ...choices].map((choice): [string, string] => [choice, choice || hint]);
    const control = choices.length > 0 ? select(options, this.#values[name] ?? "") : input(this.#values[name], hint);
    control.addEventListener("input", () => (this.#values[name] = control.value));
    if (!isPath) return field(label, control);
    const browse = async () => (this.#values[name] = control.value = (await pickFile()) ?? control.value);
    return h("div.full.with-button", {}, field(label, control), isDesktop && h("button", { type: "button", onclick: browse }, "Browse…"));
  }
}
