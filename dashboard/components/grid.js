// Names reach the page through `textContent` and attributes only, never as HTML.
function element(tag, className, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), { className }, properties);
  made.append(...children.filter(Boolean));
  return made;
}

function figure(card, { actions: [click, ...actions], ticked: selectable, whole }) {
  const name = whole ? card.path : card.path.split("/").pop();
  // With its thumbnail and its file gone, a picture shows as a name.
  const onerror = ({ target }) => target.replaceWith("No preview");
  const image = element("img", "", { loading: "lazy", src: card.image, alt: "", draggable: false, onerror });
  const button = (className, index, hint, ...children) => {
    const made = element("button", className, { title: hint, ariaLabel: `${hint}: ${card.path}` }, ...children);
    made.dataset.action = index;
    return made;
  };
  const mark = card.agrees === null ? "" : card.agrees ? "agrees" : "differs";
  const made = element("figure", mark, {},
    element("div", "frame", {},
      click ? button("open", 0, click.hint, image) : element("div", "open", {}, image),
      card.badge && element("span", "badge", {}, card.badge),
      selectable && element("input", "", { type: "checkbox", ariaLabel: `Select ${card.path}` }),
      element("div", "actions", {}, ...actions.map((it, at) => button("", at + 1, it.hint, it.label))),
    ),
    element("figcaption", "", {},
      element("span", "name", { title: card.path }, name),
      card.category && element("span", "category", { title: card.category }, card.category),
      card.note && element("span", "note", {}, card.note),
    ),
  );
  made.dataset.path = card.path;
  return made;
}

const scrollToTop = () => document.querySelector("h1").scrollIntoView({ block: "end" });

export default function ({ data, parentElement, setTriggerValue }) {
  const grid = parentElement.querySelector(".grid") ?? parentElement.appendChild(element("div", "grid"));
  grid.style.setProperty("--width", `${data.width}px`);
  grid.classList.toggle("strip", data.strip);
  grid.classList.toggle("whole", data.whole);
  const content = JSON.stringify([data.cards, data.actions]);
  if (grid.content !== content) {
    const turned = grid.first && grid.first !== data.cards[0]?.path;
    if (turned && !data.whole && grid.getBoundingClientRect().top < 0) scrollToTop();
    grid.first = data.cards[0]?.path;
    grid.content = content;
    grid.lastTicked = undefined;
    grid.pending = new Map();
    grid.replaceChildren(...data.cards.map((card) => figure(card, data)));
  }
  // A tick is sent again with each later one until the server shows it, so quick ticks all count.
  data.cards.forEach(({ path }, at) => grid.pending.get(path) === data.ticked?.[at] && grid.pending.delete(path));
  const boxes = [...grid.querySelectorAll("input")];
  const showTicks = () =>
    boxes.forEach((box, at) => (box.checked = grid.pending.get(data.cards[at].path) ?? data.ticked[at]));
  showTicks();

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
    } else if (button) {
      const card = button.closest("figure");
      if (button.className === "open") scrollToTop();
      card.animate({ opacity: [0.4, 1] }, 700);
      setTriggerValue("event", { action: +button.dataset.action, path: card.dataset.path });
    }
  };
}
