// Streamlit adds one entry to the history for a change of page and another for each change of its
// query, so Back would stop at addresses that were never shown. Here the first change after an
// action adds an entry, and any further one amends it.
export default function ({ data: collection }) {
  if (window.historyWatched) return;
  window.historyWatched = true;
  const asked = new URLSearchParams(location.search);
  if (collection && !asked.has("collection")) {
    history.replaceState({}, "", `?${new URLSearchParams([["collection", collection], ...asked])}`);
  }
  let acted = false;
  for (const type of ["pointerup", "click", "keydown", "input", "change", "drop"]) {
    window.addEventListener(type, () => (acted = true), { capture: true });
  }
  window.addEventListener("popstate", () => (acted = false));
  const push = history.pushState;
  history.pushState = function (...entry) {
    (acted ? push : history.replaceState).apply(history, entry);
    acted = false;
  };
}
