const CLOSEST = 4; // Screen pixels for one of the original's.
const SWIPE = 50; // Pixels.

// Lets `sheet` be zoomed and dragged inside `area`, by wheel, pinch, double click or call.
// A scale of 1 shows each of the original's pixels as one of the page's.
function zoomable(area, sheet, { onZoom, onSwipe }) {
  const pointers = new Map();
  let [width, height] = [1, 1];
  let [x, y] = [0, 0]; // From the area's centre to the sheet's.
  let chosen = null; // The scale, or null while the picture is fitted.
  let swipeFrom = null;

  const fitted = () => Math.min(area.clientWidth / width, area.clientHeight / height, CLOSEST);
  const scale = () => chosen ?? fitted();
  const within = (value, spare) => Math.max(-Math.max(spare, 0) / 2, Math.min(value, Math.max(spare, 0) / 2));

  function draw() {
    const [wide, high] = [width * scale(), height * scale()];
    [x, y] = [within(x, wide - area.clientWidth), within(y, high - area.clientHeight)];
    Object.assign(sheet.style, {
      width: `${wide}px`,
      height: `${high}px`,
      translate: `calc(${x}px - 50%) calc(${y}px - 50%)`,
    });
    area.classList.toggle("zoomed", chosen !== null);
    onZoom(scale());
  }

  // The spot under the pointer stays there.
  function zoomTo(wanted, spot) {
    const [before, frame] = [scale(), area.getBoundingClientRect()];
    const across = spot ? spot.clientX - frame.x - frame.width / 2 : 0;
    const down = spot ? spot.clientY - frame.y - frame.height / 2 : 0;
    const next = Math.max(Math.min(fitted(), 1), Math.min(wanted, Math.max(CLOSEST, 2 * fitted())));
    chosen = Math.abs(next / fitted() - 1) < 0.001 ? null : next;
    [x, y] = [across + ((x - across) * next) / before, down + ((y - down) * next) / before];
    draw();
  }

  const span = () => {
    const [one, other = one] = pointers.values();
    const [clientX, clientY] = [(one.clientX + other.clientX) / 2, (one.clientY + other.clientY) / 2];
    return { clientX, clientY, apart: Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) };
  };
  area.onpointerdown = (event) => {
    area.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    swipeFrom = pointers.size === 1 && scale() <= fitted() ? event : null;
  };
  area.onpointermove = (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = span();
    pointers.set(event.pointerId, event);
    const after = span();
    [x, y] = [x + after.clientX - before.clientX, y + after.clientY - before.clientY];
    before.apart ? zoomTo((scale() * after.apart) / before.apart, after) : draw();
  };
  area.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);
  area.onpointerup = ({ pointerId, clientX, clientY }) => {
    if (!pointers.delete(pointerId) || !swipeFrom) return;
    const [across, down] = [clientX - swipeFrom.clientX, clientY - swipeFrom.clientY];
    if (Math.abs(across) > Math.max(SWIPE, Math.abs(down))) onSwipe(-Math.sign(across));
  };
  area.onwheel = (event) => {
    event.preventDefault();
    zoomTo(scale() * 2 ** (-event.deltaY / (event.ctrlKey ? 100 : 400)), event); // A touchpad's pinch has Ctrl.
  };
  area.ondblclick = (event) => zoomTo(chosen === null ? Math.max(1, 2 * fitted()) : fitted(), event);
  new ResizeObserver(draw).observe(area);

  return {
    by: (factor) => zoomTo(scale() * factor),
    toggle: () => zoomTo(chosen === null ? 1 : fitted()),
    reset(size) {
      [width, height, x, y, chosen] = [...size, 0, 0, null];
      draw();
    },
  };
}

