// Calls to the process that served this page.

/** An error in lazysql's own form. */
export interface Failure {
  code: string;
  message: string;
  help?: string;
  line?: number;
  column?: number;
}

export class ApiError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

const GONE: Failure = {
  code: "gone",
  message: "The lazysql process behind this page has ended.",
  help: "`lazysql log` shows what became of its work",
};

/** Moves the token from the address into this tab's storage, where a reload finds it and history doesn't. */
export function takeToken(): void {
  const [route, token] = location.hash.split("?token=");
  if (token) {
    sessionStorage.setItem("token", token);
    history.replaceState(null, "", route);
  }
}

export function failureOf(error: unknown): Failure {
  return error instanceof ApiError ? error.failure : GONE;
}

export async function send(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(`/api${path}`, {
    method,
    signal,
    headers: { authorization: `Bearer ${sessionStorage.getItem("token")}`, "content-type": "application/json" },
    ...(body === undefined ? {} : { body: JSON.stringify(body) }),
  });
  if (!response.ok) {
    throw new ApiError(await response.json().catch(() => ({ code: "http", message: response.statusText })));
  }
  return response;
}

export async function call<T>(method: "GET" | "POST" | "DELETE", path: string, body?: unknown): Promise<T> {
  return (await send(method, path, body)).json();
}

/** Hands over each JSON line of a response, until it ends or `signal` aborts it. */
export async function stream<T>(path: string, signal: AbortSignal, take: (line: T) => void): Promise<void> {
  const reader = (await send("GET", path, undefined, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    lines.forEach((line) => take(JSON.parse(line)));
  }
}
