const WITHIN = 350; // Milliseconds from the end of one press to the start of the next.
const NEAR = 6; // Pixels.
const LONGEST_HOLD = 10_000; // Milliseconds. An empty folder never gets listed.
const CONTROL = "button, a, summary, label, [role=option], [role=tab], [type=checkbox]";
// People press these several times on purpose.
const REPEATED =
  "[data-repeats], [type=checkbox], label:has([type=checkbox]), [data-testid=stNumberInput] *, [data-testid=stPagination] *";

// The second half of a double click would hit whatever the first has put under the pointer, or ask
// the server for a page that it has left. So it is dropped before any control hears of it.
function ignoreDoubleClicks() {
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

// Streamlit disables a form's button during an upload, but only once the server has said where the
// files are to go and they are listed. This covers the time until then.
function holdForm({ target }) {
  const uploader = target.closest?.("[data-testid=stFileUploader]");
  const submit = uploader?.closest("[data-testid=stForm]")?.querySelector("[data-testid=stFormSubmitButton]");
  if (!submit) return;
  const newest = () => [...uploader.querySelectorAll("[data-testid=stFileChip]")].at(-1);
  const before = newest();
  const release = () => {
    submit.inert = false;
    listing.disconnect();
    clearTimeout(timer);
  };
  const listing = new MutationObserver(() => newest() && newest() !== before && release());
  const timer = setTimeout(release, LONGEST_HOLD);
  listing.observe(uploader, { childList: true, subtree: true });
  submit.inert = true;
}

export default function () {
  if (window.pressesWatched) return;
  window.pressesWatched = true;
  ignoreDoubleClicks();
  for (const type of ["change", "drop"]) window.addEventListener(type, holdForm, { capture: true });
}
