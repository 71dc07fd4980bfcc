// What waits for the human, as the server tells it.

import { failureOf, stream, type Failure } from "../api";

export interface Proposal {
  id: string;
  connection: string;
  production: boolean;
  source: string;
  created: string;
  expires: string;
  purpose: string | null;
  sql: string;
}

/** An agent's request to add a connection or, without `url`, to remove one. */
export interface ChangeRequest {
  id: string;
  name: string;
  url: string | null;
  target: string;
  reason: string;
  client: string | null;
}

interface Snapshot {
  proposals?: Proposal[];
  requests?: ChangeRequest[];
  problem?: Failure;
}

/** Fires `change` with each snapshot, which a change to `config.toml` brings too. */
export class Inbox extends EventTarget {
  proposals: Proposal[] = [];
  requests: ChangeRequest[] = [];
  problem: Failure | null = null;
  #listening: AbortController | null = null;

  /** A hidden page hangs up, so that the next request opens a window that is seen. */
  follow(): void {
    document.addEventListener("visibilitychange", () => this.#listen(!document.hidden));
    this.#listen(true);
  }

  #listen(isWanted: boolean): void {
    this.#listening?.abort();
    if (!isWanted) return;
    const { signal } = (this.#listening = new AbortController());
    const lost = (error?: unknown) => !signal.aborted && this.#take({ problem: failureOf(error) });
    stream<Snapshot>("/inbox", signal, (snapshot) => this.#take(snapshot)).then(lost, lost);
  }

  #take({ proposals = [], requests = [], problem }: Snapshot): void {
    Object.assign(this, { proposals, requests, problem: problem ?? null });
    this.dispatchEvent(new Event("change"));
  }
}
