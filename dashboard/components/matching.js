const MARGIN = 0.08; // Around a cut-out, as a share of its size.
const SMALLEST = 24; // Scene units. A smaller part is not enlarged to fill its card.
const SCATTERED = 4; // Pieces. Of more than that, a cut-out centres on the largest.
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

// Names reach the page as text nodes and attributes only, never as HTML.
const maker = (namespace) => (tag, attributes = {}, ...children) => {
  const made = document.createElementNS(`http://www.w3.org/${namespace}`, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
};
const [html, svg] = ["1999/xhtml", "2000/svg"].map(maker);
const area = ([x, y, width, height]) => ({ x, y, width, height });
const image = (href, bounds, more) => svg("image", { href, ...area(bounds), preserveAspectRatio: "none", ...more });
const clip = (id, d) => svg("clipPath", { id }, svg("path", { d }));
const copy = (at, more) => svg("use", { href: `#picture-${at}`, ...more });

function extent(shape) {
  const numbers = shape.match(/-?[\d.]+/g).map(Number);
  return [0, 1].map((axis) => {
    const values = numbers.filter((_, at) => at % 2 === axis).sort((a, b) => a - b);
    return { middle: (values[0] + values.at(-1)) / 2, size: values.at(-1) - values[0] };
  });
}

// A shape may be scattered, and then its largest pieces show best what it is.
function viewOf(shape) {
  const pieces = shape.match(/M[^M]*/g).map((d) => ({ d, room: extent(d).reduce((room, it) => room * it.size, 1) }));
  pieces.sort((a, b) => b.room - a.room);
  const main = pieces.slice(0, pieces.length > SCATTERED ? 1 : undefined).filter((it) => it.room >= pieces[0].room / 4);
  const [x, y] = extent(main.map((it) => it.d).join(""));
  const [width, height] = [x, y].map((it) => Math.max(it.size, SMALLEST) * (1 + 2 * MARGIN));
  return [x.middle - width / 2, y.middle - height / 2, width, height].join(" ");
}

function card({ light, label, amount }, number, { colours }) {
  const pieces = light.shapes.map((shape, at) => {
    if (!shape) return html("span", { class: "none" }, "–");
    const id = `cut-${number}-${at}`;
    return svg("svg", { viewBox: viewOf(shape), color: colours[at] },
      clip(id, shape), copy(at, { "clip-path": `url(#${id})` }), svg("path", { class: "edge", d: shape }));
  });
  return html("button", { "aria-label": `${light.caption} ${amount}`.trim() },
    html("span", { class: "pieces" }, ...pieces),
    html("span", { class: "words" }, html("span", { class: "label" }, label), html("span", { class: "amount" }, amount)));
}

// Each picture is faded, and its lit shape is drawn again on top with a glow on the inner side.
function lighting({ shapes, lines, frame }, { pictures, colours }) {
  const lit = shapes.map((d, at) =>
    svg("g", { color: colours[at], "clip-path": `url(#frame-${at})` },
      svg("rect", { class: "veil", ...area(pictures[at].bounds) }),
      d && clip(`lit-${at}`, d),
      d && svg("g", { "clip-path": `url(#lit-${at})` }, copy(at), svg("path", { class: "glow", d })),
      d && svg("path", { class: "rim", d }),
      d && svg("path", { class: "outline", d })));
  const joins = lines.map(([x1, y1, x2, y2]) => svg("g", {},
    svg("line", { class: "halo", x1, y1, x2, y2 }), svg("line", { x1, y1, x2, y2 }),
    svg("circle", { cx: x1, cy: y1, fill: colours[0] }), svg("circle", { cx: x2, cy: y2, fill: colours[1] })));
  const dashes = frame ? ["halo", ""].map((kind) => svg("path", { class: `dashes ${kind}`, d: frame })) : [];
  return [...lit, ...dashes, svg("g", { class: lines.length > 1 ? "joins many" : "joins" }, ...joins)];
}

function stageOf({ pictures, names, colours, overlay, tall }, captions) {
  const [width, height] = [0, 1].map((axis) => Math.max(...pictures.map(({ bounds }) => bounds[axis] + bounds[axis + 2])));
  const view = svg("svg", { class: "view", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": names.join(" and ") },
    ...pictures.flatMap(({ image: href, bounds }, at) => [
      svg("clipPath", { id: `frame-${at}` }, svg("rect", { ...area(bounds), rx: 6 })),
      svg("g", { "clip-path": `url(#frame-${at})` }, image(href, bounds, { id: `picture-${at}` })),
    ]),
    svg("pattern", { id: "hatching", ...area([0, 0, 4, 4]), patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
      svg("rect", area([-1, -1, 6, 6])), svg("path", { d: "M2 0V4" })),
    svg("g", { class: "lit" }),
    overlay && image(overlay, pictures.at(-1).bounds, { class: "overlay", "clip-path": `url(#lit-${pictures.length - 1})` }));
  const labels = names.map((name, at) => html("span", { title: name, style: `flex: ${pictures[at].bounds[2]}; --colour: ${colours[at]}` }, html("span", {}, html("bdi", {}, name))));
  return html("div", { class: "stage" },
    html("div", { class: "pictures", style: `--ratio: ${width / height}; --height: ${tall}vh` }, view, html("div", { class: "names" }, ...labels)),
    html("div", { class: "captions" }, ...captions));
}

function fader(root) {
  const slider = html("input", { type: "range", min: 0, max: 1, step: 0.05, value: 0 });
  slider.oninput = () => root.style.setProperty("--overlay", slider.value);
  return html("label", { class: "fader" }, "Lay the query over the result", slider);
}

function build(data, send) {
  const cutouts = data.rows.flatMap((row) => row.cutouts);
  const cards = cutouts.map((it, at) => card(it, at, data));
  const lights = [...cutouts.map((it) => it.light), data.light];
  const captions = lights.map((it) => html("p", {}, it.caption));
  const [stage, root] = [stageOf(data, captions), html("div", { class: "matching" })];
  const rows = data.rows.map(({ title, amount, cutouts: own }) => html("section", {},
    html("h4", {}, title, html("span", { class: "amount" }, amount)),
    html("div", { class: "cards" }, ...own.map((it) => cards[cutouts.indexOf(it)]))));
  root.append(...[stage, data.overlay && fader(root), html("div", { class: "rows" }, ...rows), data.total && html("p", { class: "total" }, data.total)].filter(Boolean));

  let held = data.held;
  const show = (at = held) => {
    const light = lights[at] ?? data.light;
    stage.querySelector(".lit").replaceChildren(...lighting(light, data));
    captions.forEach((it, place) => it.classList.toggle("shown", lights[place] === light));
    cards.forEach((it, place) => (it.ariaPressed = place === held));
  };
  const hold = (at) => {
    held = at === held ? null : at;
    show();
    send({ key: data.key, at: held });
  };
  cards.forEach((it, at) => {
    it.onpointerenter = ({ pointerType }) => pointerType === "mouse" && show(at);
    it.onfocus = () => it.matches(":focus-visible") && show(at);
    it.onpointerleave = it.onblur = () => show();
    it.onclick = () => hold(at);
    it.onkeydown = (event) => {
      if (event.key === "Escape" && held !== null) hold(null);
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      cards[at + STEPS[event.key]]?.focus();
    };
  });
  stage.querySelector(".view").onclick = ({ currentTarget, clientX, clientY }) => {
    const point = new DOMPoint(clientX, clientY).matrixTransform(currentTarget.getScreenCTM().inverse());
    const at = cards.findIndex((it) => [...it.querySelectorAll(".edge")].some((edge) => edge.isPointInFill(point)));
    if (at >= 0 || held !== null) hold(at < 0 ? null : at);
  };
  show();
  return root;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const before = parentElement.querySelector(".matching");
  const content = JSON.stringify({ ...data, held: null });
  const root = before?.content === content ? before : build(data, (event) => root.send(event));
  Object.assign(root, { content, send: (event) => setTriggerValue("event", event) });
  if (!before) parentElement.append(root);
  else if (root !== before) before.replaceWith(root);
}
