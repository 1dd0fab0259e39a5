// The second half of a double click would hit whatever the first has put under the pointer, or ask
// the server for a page that it has left. So it is dropped here, before any control hears of it.
const WITHIN = 350; // Milliseconds from the end of one press to the start of the next.
const NEAR = 6; // Pixels.
const CONTROL = "button, a, summary, label, [role=option], [role=tab], [type=checkbox]";
// People press these several times on purpose.
const REPEATED =
  "[type=checkbox], label:has([type=checkbox]), [data-testid=stNumberInput] *, [data-testid=stPagination] *";

export default function () {
  if (window.pressesWatched) return;
  window.pressesWatched = true;
  let last = {};
  let lastByKey = {};
  let dropping = false;

  const repeats = (before, control, time) =>
    before.control && time - before.at < WITHIN && !(before.control.matches(REPEATED) && control?.matches(REPEATED));

  const watch = (event) => {
    const { type, timeStamp: at, clientX: x, clientY: y } = event;
    const control = event.composedPath().find((it) => it.matches?.(CONTROL));
    let drop = dropping;
    if (type === "click" && !event.detail) {
      drop = control === lastByKey.control && repeats(lastByKey, control, at);
      if (!drop) lastByKey = { control, at };
    } else if (type === "pointerdown") {
      drop = dropping = Math.hypot(x - last.x, y - last.y) <= NEAR && repeats(last, control, at);
      if (!drop) last = { control, x, y, at };
    } else if (type === "pointerup" && !drop) last.at = at;
    if (drop) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"]) {
    window.addEventListener(type, watch, { capture: true });
  }
}
