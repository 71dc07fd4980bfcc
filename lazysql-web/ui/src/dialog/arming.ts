// Keeps a keystroke or a click that was meant for another window from approving.

const PAUSE_MS = 500;

/** Is armed only after a pause since the page last appeared, changed, or was typed at outside a field. */
export class Arming {
  isArmed = false;
  #timer: number | undefined;

  constructor(
    readonly onChange: () => void,
    signal: AbortSignal,
  ) {
    const reset = () => this.reset();
    window.addEventListener("focus", reset, { signal });
    document.addEventListener("visibilitychange", reset, { signal });
    window.addEventListener("keydown", (event) => isStray(event) && reset(), { signal, capture: true });
    this.reset();
  }

  reset(): void {
    clearTimeout(this.#timer);
    const wasArmed = this.isArmed;
    this.isArmed = false;
    if (wasArmed) this.onChange();
    this.#timer = window.setTimeout(() => {
      this.isArmed = true;
      this.onChange();
    }, PAUSE_MS);
  }
}

/** Tab counts too: Tab and then Enter is what people type at a shell. */
function isStray({ key, repeat, target }: KeyboardEvent): boolean {
  if (key === "Tab" || repeat) return true;
  const element = target instanceof Element ? target : null;
  return !element?.closest("input, textarea, .cm-editor") && !(element?.closest("button") && (key === "Enter" || key === " "));
}
