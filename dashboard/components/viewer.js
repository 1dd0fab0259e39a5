const LINGER = 120; // Milliseconds on a picture before it is fetched, so that a held key is cheap.
const UNNOTICED = 1.3; // How far a fitted picture may be stretched before all of it is fetched.

// Names and fields reach the page as text and attributes only, never as HTML.
function element(tag, className, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), { className }, properties);
  made.append(...children.filter(Boolean));
  return made;
}

const icon = (name) => element("span", "viewer-icon", { ariaHidden: "true" }, name);

function tool(label, content, onclick, className = "") {
  const made = element("button", className, { title: label, ariaLabel: label, onclick }, content);
  made.dataset.repeats = "";
  return made;
}

async function fetched(url, signal) {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// One picture: its thumbnail at once, then enough for the screen, then all of it if it is zoomed.
function pane(label, { onZoom, onSwipe, onDetails, onAway }) {
  const image = element("img", "", { alt: "", draggable: false });
  const outline = element("div", "viewer-outline");
  const sheet = element("div", "viewer-sheet", {}, image, outline);
  const area = element("div", "viewer-area", {}, sheet);
  const notice = element("p", "viewer-notice", { role: "status" });
  const root = element("div", "viewer-pane", {}, area, label && element("span", "viewer-label", {}, label), notice);
  let [slide, loading, level, scale] = [null, new AbortController(), "thumbnail", 0];

  function setSource(url) {
    URL.revokeObjectURL(image.src);
    image.src = url;
  }

  async function load(size) {
    const { signal } = loading;
    level = "loading";
    if (size === "full") notice.textContent = "Loading the full resolution…";
    try {
      const response = await fetched(`/viewer/picture?${slide.id}&size=${size}`, signal);
      const sharp = element("img", "", { src: URL.createObjectURL(await response.blob()) });
      await sharp.decode();
      if (signal.aborted) return URL.revokeObjectURL(sharp.src);
      setSource(sharp.src);
      const [shown, shrunk] = [sharp.naturalWidth, sharp.naturalWidth < slide.size?.[0]];
      level = shrunk && size === "screen" ? shown : "full";
      notice.textContent =
        shrunk && size === "full" ? `Shown ${shown.toLocaleString("en")} pixels wide. Download it to see more.` : "";
      sharpen();
    } catch (error) {
      if (signal.aborted) return;
      const lead = size === "full" ? "Its full resolution cannot be shown." : "This is only a preview.";
      notice.textContent = `${lead} ${error.message}`;
      if (size === "screen") onAway?.();
    }
  }

  // While `level` is a number, it is the width of a picture that has a sharper form.
  const stretch = () => (scale * slide?.size?.[0] * devicePixelRatio) / level;
  const sharpen = () => stretch() > (area.matches(".zoomed") ? 1 : UNNOTICED) && load("full");
  const zoom = zoomable(area, sheet, {
    onSwipe,
    onZoom(now) {
      scale = now;
      onZoom?.(now);
      sharpen();
    },
  });

  function place() {
    const { size = [4, 3], box } = slide;
    zoom.reset(size);
    outline.hidden = !box;
    sheet.hidden = !slide.size;
    ["left", "top", "width", "height"].forEach((side, at) => (outline.style[side] = `${(100 * box?.[at]) / size[at % 2]}%`));
  }

  async function describe() {
    const [asked, { signal }] = [slide, loading];
    const details = await fetched(`/viewer/details?${slide.id}`, signal).then((it) => it.json()).catch(() => null);
    if (!details || signal.aborted) return;
    if (!asked.size) {
      asked.size = details.size;
      place();
    }
    onDetails?.(details.fields);
  }

  function stop() {
    loading.abort();
    URL.revokeObjectURL(image.src);
    image.removeAttribute("src");
  }

  function show(next, wait = 0) {
    stop();
    [slide, loading, level] = [next, new AbortController(), "thumbnail"];
    const { signal } = loading;
    notice.textContent = "";
    image.alt = slide.path;
    if (slide.size) image.src = `/thumbnail?${slide.id}`;
    place();
    setTimeout(() => signal.aborted || (describe(), load("screen")), wait);
  }

  return { root, zoom, show, stop };
}

function view({ album: { slides: given, query, rest }, at: first, actions = [] }) {
  const [start, total] = [rest?.start ?? 0, rest?.total ?? given.length];
  const slides = new Map(given.map((it, at) => [start + at, it]));
  let [at, lastMove] = [start + first, 0];

  const title = element("h2", "viewer-title");
  const place = element("span", "viewer-place");
  const fields = element("dl", "");
  const note = element("p", "viewer-note");
  const download = element("a", "", { title: "Download the original", ariaLabel: "Download the original", download: "" }, icon("download"));
  const percent = tool("Fit, or actual size", "", () => main.zoom.toggle(), "viewer-percent");
  const list = (rows) =>
    fields.replaceChildren(...rows.flatMap(([name, value]) => [element("dt", "", {}, name), element("dd", "", {}, value)]));
  const main = pane("", {
    onZoom: (scale) => (percent.textContent = `${Math.round(100 * scale)}%`),
    onSwipe: (step) => go(at + step),
    onDetails: (rows) => list([...rows, ["Path", slides.get(at).path]]),
    onAway: () => (download.hidden = true),
  });
  const beside = query && pane("Query", { onSwipe: (step) => go(at + step) });
  const previous = tool("Previous picture", icon("chevron_left"), () => go(at - 1), "viewer-previous");
  const next = tool("Next picture", icon("chevron_right"), () => go(at + 1), "viewer-next");
  const act = ({ label, run }) =>
    element("button", "viewer-action", { onclick: () => (dialog.close(), run(slides.get(at).path)) }, label);
  const side = element("aside", "", {}, note, element("div", "viewer-actions", {}, ...actions.map(act)), fields);
  const folding = (label, name, part) => {
    const made = tool(label, icon(name), () => (made.ariaPressed = !(part.hidden = !part.hidden)));
    return Object.assign(made, { ariaPressed: true });
  };
  main.root.append(previous, next);
  const dialog = element("dialog", "viewer", { ariaLabel: "Viewer", tabIndex: -1 },
    element("header", "", {}, title, place,
      tool("Zoom out", icon("remove"), () => main.zoom.by(1 / 1.5), "viewer-wide"),
      percent,
      tool("Zoom in", icon("add"), () => main.zoom.by(1.5), "viewer-wide"),
      beside && folding("Show the query", "compare", beside.root),
      folding("Show the fields", "info", side),
      download,
      element("button", "", { title: "Close", ariaLabel: "Close", onclick: () => dialog.close() }, icon("close")),
    ),
    element("div", "viewer-panes", {}, beside?.root, main.root),
    side,
  );

  async function go(wanted) {
    if (!slides.has(wanted) && rest && wanted >= 0 && wanted < total) {
      const from = at;
      const more = await fetched(`${rest.url}&start=${wanted}`).then((it) => it.json()).catch(() => null);
      more?.slides.forEach((it, offset) => slides.set(more.start + offset, it));
      if (at !== from) return;
    }
    if (!slides.has(wanted) || !dialog.open) return;
    const slide = slides.get((at = wanted));
    title.textContent = slide.path.split("/").pop();
    place.textContent = total > 1 ? `${(at + 1).toLocaleString("en")} of ${total.toLocaleString("en")}` : "";
    note.textContent = slide.note;
    Object.assign(download, { href: `/viewer/original?${slide.id}`, hidden: false });
    [previous.hidden, next.hidden] = [at === 0, at === total - 1];
    list([]);
    main.show(slide, performance.now() - lastMove < 2 * LINGER ? LINGER : 0);
    lastMove = performance.now();
  }

  const keys = {
    ArrowLeft: () => go(at - 1),
    ArrowRight: () => go(at + 1),
    "+": () => main.zoom.by(1.5),
    "=": () => main.zoom.by(1.5),
    "-": () => main.zoom.by(1 / 1.5),
    z: () => main.zoom.toggle(),
  };
  // The page behind hears no key: Escape would close a dialog of its own too.
  const onKey = (event) => {
    event.stopPropagation();
    if (!(event.altKey || event.ctrlKey || event.metaKey)) keys[event.key]?.();
  };
  const open = new AbortController();
  window.addEventListener("keydown", onKey, { capture: true, signal: open.signal });
  window.addEventListener("popstate", () => dialog.close(), { signal: open.signal });
  dialog.onclose = () => (open.abort(), main.stop(), beside?.stop(), dialog.remove());
  dialog.dataset.reactAriaTopLayer = true; // Or Streamlit's dialogs take a click here for one outside them.
  document.body.appendChild(dialog).showModal();
  dialog.focus();
  beside?.show(query);
  go(at);
}

export default function () {
  if (window.viewerInstalled) return;
  window.viewerInstalled = true;
  window.addEventListener("nearsight-view", ({ detail }) => document.querySelector(".viewer[open]") || view(detail));
}
