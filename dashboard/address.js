const GALLERY = ".st-key-grid-gallery";
const SETTLING = 30; // Frames for which a page may still grow after it has run.

const scroller = () => document.getElementById("stMain");
const here = () => location.pathname + [...new URLSearchParams(location.search)].sort();
const listen = (types, listener) => types.forEach((it) => window.addEventListener(it, listener, { capture: true, passive: true }));

// Back returns to where a page was scrolled to, and so does any way back to the gallery.
function scrollKeeper() {
  const places = new Map();
  let wanted = null;
  const scroll = (frames) => {
    if (wanted !== null) scroller().scrollTop = wanted;
    if (frames && wanted !== null) requestAnimationFrame(() => scroll(frames - 1));
    else wanted = null;
  };
  const app = document.querySelector("[data-test-script-state]");
  const runs = new MutationObserver(() => app.dataset.testScriptState === "notRunning" && scroll(SETTLING));
  runs.observe(app, { attributeFilter: ["data-test-script-state"] });
  listen(["wheel", "touchstart"], () => (wanted = null));
  listen(["pointerdown", "keydown"], () => {
    wanted = null;
    places.set(here(), { top: scroller().scrollTop, gallery: document.querySelector(GALLERY) !== null });
  });
  return (back) => {
    const place = places.get(here());
    wanted = place && (back || (place.gallery && !document.querySelector(GALLERY))) ? place.top : null;
  };
}

// Streamlit adds one entry to the history for a change of page and another for each change of its
// query, so Back would stop at addresses that were never shown. Here the first change after an
// action adds an entry, and any further one amends it.
function oneEntryAnAction(arrive) {
  const push = history.pushState;
  let acted = false;
  listen(["pointerup", "click", "keydown", "input", "change", "drop"], () => (acted = true));
  listen(["popstate"], () => ((acted = false), arrive(true)));
  history.pushState = (...entry) => {
    (acted ? push : history.replaceState).apply(history, entry);
    acted = false;
    arrive(false);
  };
}

export default function ({ data: collection }) {
  if (window.historyWatched) return;
  window.historyWatched = true;
  const asked = new URLSearchParams(location.search);
  if (collection && !asked.has("collection")) {
    history.replaceState({}, "", `?${new URLSearchParams([["collection", collection], ...asked])}`);
  }
  oneEntryAnAction(scrollKeeper());
}
