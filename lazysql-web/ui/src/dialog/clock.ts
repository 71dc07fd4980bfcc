import { h } from "../dom";

/** `9:41`, or `3 h` and `6 days` for longer times. */
function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds >= 2 * 86_400) return `${Math.round(seconds / 86_400)} days`;
  if (seconds >= 2 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** Shows the time until `moment`, or since it, for as long as it is in the page. */
export function clock(moment: string, direction: "until" | "since", onZero?: () => void): HTMLElement {
  const element = h("time.clock", { datetime: moment });
  const left = () => (Date.parse(moment) - Date.now()) * (direction === "until" ? 1 : -1);
  element.textContent = duration(left());
  const timer = setInterval(() => {
    if (!element.isConnected) return clearInterval(timer);
    element.textContent = duration(left());
    if (left() < 0) onZero?.();
  }, 500);
  return element;
}
