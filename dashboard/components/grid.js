const VIEW = "view"; // The action that opens the viewer. The others go by their numbers.
const SIDES = ["left", "top", "width", "height"];

// Names reach the page through `textContent` and attributes only, never as HTML.
function element(tag, className, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), { className }, properties);
  made.append(...children.filter(Boolean));
  return made;
}

// The picture keeps its own shape inside the frame, so that a box on it can be placed in shares.
function picture({ image, size, box }) {
  // With its thumbnail and its file gone, a picture shows as a name.
  const onerror = ({ target }) => target.parentElement.replaceWith("No preview");
  const outline = box && element("span", "box", { title: "Where it matched" });
  box?.forEach((value, at) => (outline.style[SIDES[at]] = `${(100 * value) / size[at % 2]}%`));
  const made = element("span", "picture", {},
    element("img", "", { loading: "lazy", src: image, alt: "", draggable: false, onerror }),
    outline,
  );
  made.style.setProperty("--ratio", size[0] / size[1]);
  return made;
}

function figure(card, { actions: [click, ...actions], ticked: selectable, whole }) {
  const name = whole ? card.path : card.path.split("/").pop();
  const button = (className, action, hint, ...children) => {
    const made = element("button", className, { title: hint, ariaLabel: `${hint}: ${card.path}` }, ...children);
    made.dataset.action = action;
    return made;
  };
  const mark = card.agrees === null ? "" : card.agrees ? "agrees" : "differs";
  const made = element("figure", mark, {},
    element("div", "frame", {},
      click ? button("open", 0, click.hint, picture(card)) : button("open", VIEW, "View large", picture(card)),
      card.badge && element("span", "badge", {}, card.badge),
      card.verified && element("span", "verified", {}, "Verified"),
      selectable && element("input", "", { type: "checkbox", ariaLabel: `Select ${card.path}` }),
      click && button("enlarge", VIEW, "View large"),
    ),
    element("figcaption", "", {},
      element("span", "name", { title: card.path }, name),
      card.category && element("span", "category", { title: card.category }, card.category),
      card.note && element("span", "note", {}, card.note),
    ),
    actions.length && element("div", "actions", {}, ...actions.map((it, at) => button("", at + 1, it.hint, it.label))),
  );
  made.dataset.path = card.path;
  return made;
}

// Whoever works by keyboard stays at the same place in the grid when its cards change.
function refill(grid, cards) {
  const focused = grid.getRootNode().activeElement;
  const at = [...grid.children].indexOf(focused?.closest("figure"));
  grid.replaceChildren(...cards);
  const heir = cards[Math.min(at, cards.length - 1)];
  heir?.querySelector(`[data-action="${focused.dataset.action}"]`)?.focus({ preventScroll: true });
}

const scrollToTop = () => document.querySelector("h1").scrollIntoView({ block: "end" });

export default function ({ data, parentElement, setTriggerValue }) {
  const grid = parentElement.querySelector(".grid") ?? parentElement.appendChild(element("div", "grid"));
  grid.style.setProperty("--width", `${data.width}px`);
  grid.classList.toggle("strip", data.strip);
  grid.classList.toggle("whole", data.whole);
  const content = JSON.stringify([data.cards, data.actions]);
  if (grid.content !== content) {
    const turned = grid.first && grid.first !== data.cards[0]?.path && !data.actions[1];
    if (turned && !data.whole && grid.getBoundingClientRect().top < 0) scrollToTop();
    grid.first = data.cards[0]?.path;
    grid.content = content;
    grid.lastTicked = undefined;
    grid.pending = new Map();
    refill(grid, data.cards.map((card) => figure(card, data)));
  }
  // A tick is sent again with each later one until the server shows it, so quick ticks all count.
  data.cards.forEach(({ path }, at) => grid.pending.get(path) === data.ticked?.[at] && grid.pending.delete(path));
  const boxes = [...grid.querySelectorAll("input")];
  const showTicks = () =>
    boxes.forEach((box, at) => (box.checked = grid.pending.get(data.cards[at].path) ?? data.ticked[at]));
  showTicks();

  const act = (action, path) => {
    if (action === 0) scrollToTop();
    setTriggerValue("event", { action, path });
  };
  grid.onclick = ({ target, shiftKey }) => {
    const at = boxes.indexOf(target);
    const button = target.closest("button");
    if (at >= 0) {
      const from = shiftKey ? (grid.lastTicked ?? at) : at;
      for (const { path } of data.cards.slice(Math.min(from, at), Math.max(from, at) + 1)) {
        grid.pending.set(path, target.checked);
      }
      grid.lastTicked = at;
      showTicks();
      setTriggerValue("event", { ticks: [...grid.pending] });
    } else if (button?.dataset.action === VIEW) {
      const actions = data.actions.flatMap((it, action) => (it ? { label: it.label || it.hint, run: (path) => act(action, path) } : []));
      const detail = { album: data.album, at: [...grid.children].indexOf(button.closest("figure")), actions };
      window.dispatchEvent(new CustomEvent("nearsight-view", { detail }));
    } else if (button) {
      const card = button.closest("figure");
      card.animate({ opacity: [0.4, 1] }, 700);
      act(+button.dataset.action, card.dataset.path);
    }
  };
}
