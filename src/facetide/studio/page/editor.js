// Correcting the photo: dragging points, placing them by hand, and painting. Its units are the photo's pixels.

import { change, open, refresh } from "./case.js";
import { all, one, press, svg, turning, upright } from "./dom.js";

const BY_HAND = [
  [33, "the outer corner of the eye on your left"],
  [263, "the outer corner of the eye on your right"],
  [4, "the tip of the nose"],
  [61, "the corner of the mouth on your left"],
  [291, "the corner of the mouth on your right"],
];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const editor = one("#editor");
let chosenTool = "drag", placed = [], zoomed = null, pictures;

const tool = () => (open.facts.found ? chosenTool : "place");
const turns = () => open.facts.turns ?? 0;
const viewBox = () => zoomed ?? (tool() === "place" ? [0, 0, ...open.facts.size] : open.facts.square);
const isHere = (mark) => mark.frame === open.settings.frame;

export function useTool(name) {
  [chosenTool, placed, zoomed] = [name, [], null];
}

export function hint() {
  if (tool() !== "place") return "";
  return `${open.facts.found ? "" : "No face was found. "}Click ${BY_HAND[placed.length][1]} (${placed.length + 1} of 5). Scroll to zoom.`;
}

function placeOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(editor.firstChild.getScreenCTM().inverse());
  return [+x.toFixed(1), +y.toFixed(1)];
}

function follow(event, move, done) {
  editor.setPointerCapture(event.pointerId);
  editor.onpointermove = (moved) => move(placeOf(moved));
  editor.onlostpointercapture = () => {
    editor.onpointermove = editor.onlostpointercapture = null;
    done();
  };
}

function handle({ name, landmark, at }, radius) {
  const mark = open.settings.marks.find((mark) => isHere(mark) && mark.landmark === landmark);
  let [x, y] = mark ? [mark.x, mark.y] : at, moved = false;
  const move = (to) => {
    [x, y, moved] = [...to, true];
    circle.setAttribute("cx", x);
    circle.setAttribute("cy", y);
  };
  const done = () => {
    const others = open.settings.marks.filter((mark) => !isHere(mark) || mark.landmark !== landmark);
    if (moved) change({ marks: [...others, { landmark, x, y, frame: open.settings.frame }] });
  };
  const circle = svg("circle", {
    cx: x, cy: y, r: radius, id: `point-${landmark}`, class: mark ? "changed" : "", tabindex: 0, "aria-label": `${name} point`,
    onpointerdown: (event) => follow(event, move, done),
  });
  circle.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const way = upright([...ARROWS[event.key], 0, 0], (4 - turns()) % 4);
    move([x, y].map((value, axis) => value + way[axis] * radius / 2));
  };
  circle.onkeyup = ({ key }) => key in ARROWS && done();
  return circle;
}

const brushed = ({ radius, points }) =>
  svg("polyline", { points: [points[0], ...points].join(" "), "stroke-width": 2 * radius });

function paint(event) {
  const stroke = { radius: one("#brush").value * open.facts.square[2] / 200, points: [placeOf(event)] };
  const line = editor.querySelector(".paintwork").appendChild(brushed(stroke));
  const move = (to) => line.setAttribute("points", (stroke.points = [...stroke.points, to]).join(" "));
  follow(event, move, () => change({ protect: [...open.settings.protect, stroke] }));
}

function place(event) {
  const [x, y] = placeOf(event);
  placed.push({ landmark: BY_HAND[placed.length][0], x, y, frame: open.settings.frame });
  if (placed.length < BY_HAND.length) return refresh();
  const marks = [...open.settings.marks.filter((mark) => !isHere(mark)), ...placed];
  useTool("drag");
  change({ marks });
}

editor.onpointerdown = (event) => ({ paint, place })[tool()]?.(event);
editor.onwheel = (event) => {
  event.preventDefault();
  const [x, y] = placeOf(event), [left, top, width, height] = viewBox(), factor = event.deltaY > 0 ? 1.2 : 1 / 1.2;
  if (width * factor < 20 || width * factor > 2 * Math.max(...open.facts.size)) return;
  zoomed = [x + (left - x) * factor, y + (top - y) * factor, width * factor, height * factor];
  drawEditor(pictures);
};
for (const button of all("[data-tool]")) {
  button.onclick = () => {
    useTool(button.dataset.tool);
    refresh();
  };
}
one("#unmark").onclick = () => change({ marks: [] });
one("#unpaint").onclick = () => change({ protect: [] });

/** The head's own picture lies over the whole photo, which may have been shrunk. */
export function drawEditor(given) {
  if (editor.onpointermove) return;
  pictures = given;
  const { size, head, outlines = [], handles = [] } = open.facts, box = viewBox(), focused = document.activeElement.id;
  const image = (href, [x, y, width, height]) =>
    svg("image", { href, x: x - 0.5, y: y - 0.5, width, height, preserveAspectRatio: "none" });
  const radius = Math.max(box[2], box[3]) / 100, dragging = tool() === "drag";
  editor.setAttribute("viewBox", upright(box, turns()).join(" "));
  editor.setAttribute("class", tool());
  editor.parentNode.classList.toggle("alone", tool() === "place");
  one("#result").hidden = tool() === "place";
  editor.replaceChildren(svg("g", { transform: turning(turns()) },
    image(pictures.photo, [0, 0, ...size]),
    ...(head ? [image(pictures.head, head)] : []),
    svg("g", { class: "paintwork" }, ...open.settings.protect.map(brushed)),
    ...(dragging ? outlines.map((points) => svg("polyline", { class: "outline", points: points.join(" ") })) : []),
    ...(dragging ? handles.map((point) => handle(point, radius)) : []),
    ...placed.map(({ x, y }) => svg("circle", { cx: x, cy: y, r: radius / 1.5, class: "changed" })),
  ));
  if (focused.startsWith("point-")) document.getElementById(focused)?.focus();
  press(all("[data-tool]"), (button) => button.dataset.tool === tool());
  for (const button of all("[data-tool]:not([data-tool=place])")) button.disabled = !open.facts.found;
  one("#unmark").disabled = !open.settings.marks.length;
  one("#unpaint").disabled = !open.settings.protect.length;
}
