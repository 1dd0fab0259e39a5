const SMALLEST = 8; // Screen pixels. A shorter drag is a stray click.

export default function ({ data, parentElement, setTriggerValue }) {
  let stage = parentElement.querySelector(".stage");
  if (!stage) {
    stage = parentElement.appendChild(document.createElement("div"));
    stage.className = "stage";
    stage.innerHTML = '<img alt="The query" draggable="false"><div class="box"></div>';
  }
  const [image, outline] = stage.children;
  const [width, height] = data.size;
  if (image.getAttribute("src") !== data.image) image.src = data.image;
  stage.style.setProperty("--ratio", width / height);

  const show = (box) => {
    outline.hidden = !box;
    ["left", "top", "width", "height"].forEach((side, at) => {
      if (box) outline.style[side] = `${(100 * box[at]) / data.size[at % 2]}%`;
    });
  };
  const point = ({ clientX, clientY }) => {
    const area = stage.getBoundingClientRect();
    const shares = [(clientX - area.left) / area.width, (clientY - area.top) / area.height];
    return shares.map((share, at) => Math.round(Math.min(Math.max(share, 0), 1) * data.size[at]));
  };
  const boxTo = (event) => {
    const [[x0, y0], [x1, y1]] = [stage.start, point(event)];
    return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
  };
  stage.onpointerdown = (event) => {
    stage.start = point(event);
    stage.setPointerCapture(event.pointerId);
  };
  stage.onpointermove = (event) => stage.start && show(boxTo(event));
  stage.onpointercancel = () => {
    stage.start = null;
    show(data.box);
  };
  stage.onpointerup = (event) => {
    if (!stage.start) return;
    const box = boxTo(event);
    stage.start = null;
    if ((Math.min(box[2], box[3]) * stage.clientWidth) / width < SMALLEST) show(data.box);
    else setTriggerValue("event", box);
  };
  show(data.box);
}
