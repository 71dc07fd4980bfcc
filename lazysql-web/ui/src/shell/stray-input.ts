// An agent's window appears on top of whatever a person is doing. It takes no click or key until they have come to it.

import { fill, h } from "../dom";

/** Longer than it takes to notice a change and stop a hand. */
const DWELL_MS = 400;
/** Further than a resting hand moves a mouse. */
const TRAVEL_PX = 12;
/** A focus that comes this soon after the window is the window manager's doing. */
const APPEARING_MS = 1500;

/** A pointer that has come into the window, or that the window has come under. */
interface Visit {
  x: number;
  y: number;
  since: number;
  hasMoved: boolean;
}

/** A window that stays on top needs a lasting guard, since any window above it may go. Another's ends at the first use. */
export function guardInput({ isLasting }: { isLasting: boolean }): void {
  const guard = new AbortController();
  const { signal } = guard;
  let visit: Visit | undefined;
  let appeared = performance.now();
  let isPressMeant = false;
  let areKeysMeant = false;

  const hint = h("p.input-hint", { role: "status" });
  document.body.append(hint);
  const on = <K extends keyof WindowEventMap>(types: K[], listener: (event: WindowEventMap[K]) => void) =>
    types.forEach((type) => window.addEventListener(type, listener, { capture: true, signal }));
  const swallow = (event: Event, why: string) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    fill(hint, why);
  };
  const accept = () => {
    fill(hint);
    if (isLasting) return;
    guard.abort();
    hint.remove();
  };
  const hasArrived = () => visit !== undefined && visit.hasMoved && performance.now() - visit.since >= DWELL_MS;
  const begin = ({ clientX: x, clientY: y }: PointerEvent): Visit => ({ x, y, since: performance.now(), hasMoved: false });

  on(["pointerover", "pointermove"], (event) => {
    visit ??= begin(event);
    visit.hasMoved ||= Math.hypot(event.clientX - visit.x, event.clientY - visit.y) >= TRAVEL_PX;
    if (hasArrived()) fill(hint);
  });
  on(["pointerout"], ({ relatedTarget, pointerType, buttons }) => {
    // A finger leaves after every tap.
    if (relatedTarget === null && pointerType !== "touch" && buttons === 0) visit = undefined;
  });
  const reappear = () => ([visit, appeared, areKeysMeant] = [undefined, performance.now(), false]);
  document.addEventListener("visibilitychange", reappear, { signal });

  on(["pointerdown"], (event) => {
    areKeysMeant = isPressMeant = hasArrived();
    if (isPressMeant) accept();
    // So that no run of clicks at one spot gets through, nor the keys that follow it.
    else [visit, appeared] = [begin(event), performance.now()];
  });
  on(["mousedown", "mouseup", "click"], (event) => {
    // A click with no count comes from a key or a screen reader.
    if (event.detail > 0 && !isPressMeant) swallow(event, "Was that click for another window? If not, move the pointer and click again.");
  });

  on(["focus"], (event) => {
    if (event.target !== window) return;
    areKeysMeant = hasArrived() || performance.now() - appeared >= APPEARING_MS;
    // The dialog pauses when it gets the focus, which would waste the first click of a person who has arrived.
    if (hasArrived()) event.stopImmediatePropagation();
  });
  on(["blur"], ({ target }) => {
    if (target === window && document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
  });
  on(["keydown", "keyup"], (event) => {
    if (!areKeysMeant) swallow(event, "Were those keys for another window? If not, click this one first.");
    else accept();
  });
}
