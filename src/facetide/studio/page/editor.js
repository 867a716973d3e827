// Correcting the photo: turning it, dragging points, placing them by hand, and painting. Its units are the photo's pixels.

import { change, screen, setting } from "./case.js";
import { all, one, press, svg, turning, upright } from "./dom.js";
import { follow, handle, placeOf, redraw } from "./points.js";

const BY_HAND = [
  [33, "the outer corner of the eye on your left"],
  [263, "the outer corner of the eye on your right"],
  [4, "the tip of the nose"],
  [61, "the corner of the mouth on your left"],
  [291, "the corner of the mouth on your right"],
];
const editor = one("#editor");
let chosenTool = "drag", placed = [], zoomed = null, pictures, drawnOn;

const pictureOf = ({ turns, frame }) => `${turns} ${frame}`;
const facts = () => screen.case.facts;
const frame = () => screen.case.saved.frame;
export const tool = () => (facts().found ? chosenTool : "place");
const turns = () => facts().turns ?? 0;
const viewBox = () => zoomed ?? (tool() === "place" ? [0, 0, ...facts().size] : facts().square);

export function useTool(name) {
  [chosenTool, placed, zoomed] = [name, [], null];
}

export function hint() {
  if (tool() !== "place") return [];
  const missing = facts().medium === "clip" ? "The face was not found on this frame. Move the Frame slider, or mark it. " : "No face was found. ";
  return [`${facts().found ? "" : missing}Click ${BY_HAND[placed.length][1]} (${placed.length + 1} of 5). Scroll to zoom.`];
}

export const isPlacing = () => placed.length > 0;

/** Takes back the last click of marking by hand. */
export function unplace() {
  placed.pop();
  screen.refresh();
}

/** The edit that puts these marks in place of those on their frame that `replaces` picks. */
const marking = (marks, replaces) => (settings) =>
  ({ ...settings, marks: [...settings.marks.filter((mark) => mark.frame !== marks[0].frame || !replaces(mark)), ...marks] });

function point({ name, landmark, at }, radius) {
  const mark = screen.case.settings.marks.find((mark) => mark.frame === frame() && mark.landmark === landmark);
  const looks = { id: `point-${landmark}`, class: mark ? "changed" : "", "aria-label": `${name} point`, radius, turns: turns() };
  return handle(editor, { at: mark ? [mark.x, mark.y] : at, ...looks }, ([x, y]) =>
    change(marking([{ landmark, x, y, frame: frame() }], (other) => other.landmark === landmark)));
}

const brushed = ({ radius, points }) =>
  svg("polyline", { points: [points[0], ...points].join(" "), "stroke-width": 2 * radius });

function paint(event) {
  const stroke = { radius: one("#brush").value * facts().square[2] / 200, points: [placeOf(editor, event)] };
  const line = editor.querySelector(".paintwork").appendChild(brushed(stroke));
  const move = (to) => line.setAttribute("points", (stroke.points = [...stroke.points, to]).join(" "));
  follow(editor, event, move, () => change((settings) => ({ ...settings, protect: [...settings.protect, stroke] })));
}

/** Five points that are refused stay but for the last, so that a wrong one can be undone. */
function place(event) {
  if (screen.case.queue.some(({ edit }) => edit)) return;
  const [x, y] = placeOf(editor, event), marks = [...placed, { landmark: BY_HAND[placed.length][0], x, y, frame: frame() }];
  if (marks.length === BY_HAND.length) return change(marking(marks, () => true), () => useTool("drag"));
  placed = marks;
  screen.refresh();
}

/** The edit that turns the photo anticlockwise by a right angle, with all that lies on it. */
function turned(settings, [width], faces) {
  const place = ([x, y]) => [y, +(width - 1 - x).toFixed(1)];
  const moved = faces.map(({ number, centre }) => ({ number, centre: place(centre) })).sort((a, b) => a.centre[0] - b.centre[0]);
  return [{
    ...settings,
    turns: (settings.turns + 1) % 4,
    face: (settings.face && moved.findIndex(({ number }) => number === settings.face) + 1) || null,
    marks: settings.marks.map((mark) => ({ ...mark, x: mark.y, y: place([mark.x, mark.y])[1] })),
    protect: settings.protect.map((stroke) => ({ ...stroke, points: stroke.points.map(place) })),
  }, moved.map(({ centre }, index) => ({ number: index + 1, centre }))];
}

function turn(quarters) {
  const store = screen.case;
  change((settings) => {
    let { size, faces } = store.facts;
    for (let done = 0; done < quarters; done++, size = size.toReversed()) [settings, faces] = turned(settings, size, faces);
    return settings;
  });
}

editor.onpointerdown = (event) => event.button || !editor.firstChild || ({ paint, place })[tool()]?.(event);
editor.onwheel = (event) => {
  event.preventDefault();
  if (!editor.firstChild || editor.isHeld || !event.deltaY) return;
  const [x, y] = placeOf(editor, event), [left, top, width, height] = viewBox(), factor = event.deltaY > 0 ? 1.2 : 1 / 1.2;
  if (width * factor < 20 || width * factor > 2 * Math.max(...facts().size)) return;
  zoomed = [x + (left - x) * factor, y + (top - y) * factor, width * factor, height * factor];
  drawEditor(pictures);
};
for (const button of all("[data-tool]")) {
  button.onclick = () => {
    useTool(button.dataset.tool);
    screen.refresh();
  };
}
for (const button of all("[data-turn]")) button.onclick = () => turn(+button.dataset.turn);
one("#unmark").onclick = () => change(setting({ marks: [] }));
one("#unpaint").onclick = () => change(setting({ protect: [] }));

export function drawTools({ settings, facts }) {
  editor.parentNode.inert = drawnOn !== pictureOf(settings); // a point would land on another picture than the one seen
  press(all("[data-tool]"), (button) => button.dataset.tool === tool());
  for (const button of all("[data-tool]:not([data-tool=place])")) button.disabled = !facts.found;
  one("#unmark").disabled = !settings.marks.length;
  one("#unpaint").disabled = !settings.protect.length;
  one("#unedit").disabled = !Object.keys(settings.look.edit).length;
  one("#undo").disabled &&= !isPlacing();
}

/** The head's own picture lies over the whole photo, which may have been shrunk. */
export function drawEditor(given) {
  if (drawnOn !== pictureOf(screen.case.saved)) useTool(chosenTool); // clicks and zoom were of the earlier one
  [pictures, drawnOn] = [given, pictureOf(screen.case.saved)];
  drawTools(screen.case);
  const { size, head, outlines = [], handles = [] } = facts(), box = viewBox();
  const image = (href, [x, y, width, height]) =>
    svg("image", { href, x: x - 0.5, y: y - 0.5, width, height, preserveAspectRatio: "none" });
  const radius = Math.max(box[2], box[3]) / 100, dragging = tool() === "drag";
  if (!editor.isHeld) editor.setAttribute("viewBox", upright(box, turns()).join(" "));
  editor.setAttribute("class", tool());
  redraw(editor, svg("g", { transform: turning(turns()) },
    image(pictures.photo, [0, 0, ...size]),
    ...(pictures.head ? [image(pictures.head, head)] : []),
    svg("g", { class: "paintwork" }, ...screen.case.settings.protect.map(brushed)),
    ...(dragging ? outlines.map((points) => svg("polyline", { class: "outline", points: points.join(" ") })) : []),
    ...(dragging ? handles.map((each) => point(each, radius)) : []),
    ...placed.map(({ x, y }) => svg("circle", { cx: x, cy: y, r: radius / 1.5, class: "changed" })),
  ));
}
