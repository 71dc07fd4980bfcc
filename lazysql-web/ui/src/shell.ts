// What differs between a browser and the desktop app.

import { errorBox, fill, h } from "./dom";
import { app } from "./shell/app";
import { guardInput } from "./shell/stray-input";
import { titleBar } from "./shell/title-bar";
import "./styles/shell.css";

export const isDesktop: boolean = app !== undefined;

/** The path of a folder that the person chose. Only in the app. */
export async function pickFolder(): Promise<string | undefined> {
  return (await app?.invoke<string | null>("pick_folder")) ?? undefined;
}

/** The path of a file that the person chose. Only in the app. */
export async function pickFile(): Promise<string | undefined> {
  return (await app?.invoke<string | null>("pick_file")) ?? undefined;
}

/** A download in a browser, and a save dialog in the app. */
export async function saveFile(name: string, content: Blob): Promise<void> {
  if (app) return app.invoke("save_file", { name, base64: await base64(content) });
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Bytes would reach the app as a JSON number each, which a large export has no room for. */
function base64(content: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(String(reader.result).split(",")[1] ?? ""));
    reader.addEventListener("error", reject);
    reader.readAsDataURL(new Blob([content]));
  });
}

/** The app's own settings. */
export function desktopSettings(): HTMLElement | undefined {
  if (!app) return undefined;
  const { invoke } = app;
  const note = h("div");
  const box = h("input", { type: "checkbox", disabled: true, onchange: () => sync(box.checked) });
  const sync = (closeToTray?: boolean) =>
    invoke<{ closeToTray: boolean; hasTray: boolean }>("tray_setting", { closeToTray }).then(
      (setting) => {
        box.checked = setting.closeToTray;
        box.disabled = false;
        fill(note, !setting.hasTray && h("p.muted", {}, "This desktop has no tray, so closing the window quits."));
      },
      ({ failure }) => {
        box.checked = closeToTray === false;
        fill(note, errorBox(failure));
      },
    );
  void sync();
  return h("div.stack", {}, h("label", {}, box, " Keep running in the tray when the window is closed"), note);
}

/** Gives the app's window its title bar, and shows it. Call it once, before drawing a page. */
export function mountChrome(): void {
  if (!app) return;
  const { invoke, role, platform, isTransparent, isUnasked } = app;
  document.documentElement.classList.add("desktop", platform);
  document.documentElement.classList.toggle("transparent", isTransparent);
  document.body.prepend(titleBar(app));
  if (isUnasked) guardInput({ isLasting: role === "review" });
  window.addEventListener("unasked", () => guardInput({ isLasting: false }));
  // A page that has finished is not a person closing the window, which rejects.
  if (role === "review") window.close = () => void invoke("leave");
  // Elsewhere the menu would only offer a browser's Back and Reload.
  window.addEventListener("contextmenu", (event) => {
    const isField = event.target instanceof Element && event.target.closest("input, textarea, .cm-editor");
    if (!isField && !String(getSelection())) event.preventDefault();
  });
  void invoke("reveal");
}
