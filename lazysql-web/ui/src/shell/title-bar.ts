// The title bar of the app's windows. macOS draws its own traffic lights over it.

import { fill, h } from "../dom";
import type { App } from "./app";

export function titleBar({ invoke, role, platform }: App): HTMLElement {
  const title = h("span.name", {}, document.title);
  new MutationObserver(() => fill(title, document.title)).observe(document.head, { subtree: true, childList: true });

  // Out of the Tab order, as a system's own are.
  const button = (command: string, label: string) =>
    h(`button.${command}`, { "aria-label": label, title: label, tabindex: "-1", onclick: () => invoke(`plugin:window|${command}`) });
  const buttons =
    role === "review"
      ? [button("close", "Close, and reject what is waiting")]
      : [button("minimize", "Minimise"), button("toggle_maximize", "Maximise or restore"), button("close", "Close")];

  if (role === "console") {
    const follow = async () => document.documentElement.classList.toggle("maximized", await invoke<boolean>("plugin:window|is_maximized"));
    window.addEventListener("resize", follow);
    void follow();
  }
  const bar = h("div.title-bar", { "data-tauri-drag-region": "deep" }, title, platform !== "macos" && buttons);

  // A modal form makes the rest of the page inert, and the window must still move and close.
  window.addEventListener("mousedown", (event) => {
    if (event.button !== 0 || !document.querySelector("dialog:modal") || !isOver(bar, event)) return;
    const pressed = buttons.find((it) => isOver(it, event));
    if (pressed) pressed.click();
    else void invoke("plugin:window|start_dragging");
  });
  return bar;
}

function isOver(element: Element, { clientX, clientY }: MouseEvent): boolean {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return clientX >= left && clientX < right && clientY >= top && clientY < bottom;
}
