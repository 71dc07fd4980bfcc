// A stand-in page, which runs in the app's window whatever a test asks.

import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const HTML = `<!doctype html><title>Stand-in</title><script type="module">
  const { invoke } = lazysqlApp;
  await invoke("reveal");
  for (let answer = null; ; ) {
    const code = await (await fetch("/next", { method: "POST", body: JSON.stringify(answer ?? null) })).text();
    answer = await (async () => eval(code))().catch((error) => ({ error: String(error) }));
  }
</script>`;

export class Page extends EventEmitter {
  requests = [];
  #waiting;

  static async serve(t) {
    const page = new Page();
    const server = createServer(async (request, response) => {
      page.requests.push(request.url);
      if (request.url !== "/next") return response.setHeader("content-type", "text/html").end(HTML);
      const answer = JSON.parse(await text(request));
      page.#waiting = response;
      page.emit("answer", answer);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close().closeAllConnections());
    return Object.assign(page, { address: `http://127.0.0.1:${server.address().port}/` });
  }

  /** The value of `code`, in which `invoke` calls the app. */
  async run(code) {
    const answer = async () => (await once(this, "answer", { signal: AbortSignal.timeout(30_000) }))[0];
    if (!this.#waiting) await answer();
    this.#waiting.end(code);
    return answer();
  }
}
