// What the desktop app hands to the pages in its windows.

import { ApiError } from "../api";

export interface App {
  role: "review" | "console";
  platform: "linux" | "macos" | "windows";
  /** Whether the page draws the window's corners. */
  isTransparent: boolean;
  /** Whether an agent brought the window up, rather than the person. */
  isUnasked: boolean;
  invoke<T = void>(command: string, args?: object): Promise<T>;
}

const given = (window as { lazysqlApp?: App }).lazysqlApp;

function fail(cause: unknown): never {
  throw new ApiError({ code: "desktop", message: String(cause) });
}

/** `undefined` in a browser. */
export const app: App | undefined = given && { ...given, invoke: <T>(command: string, args?: object) => given.invoke<T>(command, args).catch(fail) };
