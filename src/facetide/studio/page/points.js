// Points on a picture that can be dragged, or moved with the arrow keys. A surface is an SVG that holds one group.

import { svg, upright } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function placeOf(surface, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(surface.firstChild.getScreenCTM().inverse());
  return [+x.toFixed(1), +y.toFixed(1)];
}

export function follow(surface, event, move, done) {
  surface.isHeld = true;
  surface.setPointerCapture(event.pointerId);
  surface.onpointermove = (moved) => move(placeOf(surface, moved));
  surface.onlostpointercapture = () => {
    surface.isHeld = surface.onpointermove = surface.onlostpointercapture = null;
    done();
  };
}

/** `moved` is told where the point went, and from where. `turns` are those by which the surface is shown. */
export function handle(surface, { at, radius, turns = 0, ...attributes }, moved) {
  let now = at;
  const circle = svg("circle", { cx: at[0], cy: at[1], r: radius, tabindex: 0, ...attributes });
  const move = (to) => {
    now = to;
    circle.setAttribute("cx", to[0]);
    circle.setAttribute("cy", to[1]);
  };
  const done = () => {
    const from = at;
    [at, surface.isHeld] = [now, false];
    if (now !== from) moved(now, from);
  };
  circle.onpointerdown = (event) => {
    const grip = placeOf(surface, event).map((value, axis) => now[axis] - value);
    if (!event.button) follow(surface, event, (to) => move(to.map((value, axis) => +(value + grip[axis]).toFixed(1))), done);
  };
  circle.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    surface.isHeld = true;
    const way = upright([...ARROWS[event.key], 0, 0], (4 - turns) % 4);
    move(now.map((value, axis) => value + way[axis] * radius / 2));
  };
  circle.onkeyup = ({ key }) => key in ARROWS && done();
  circle.addEventListener("blur", () => surface.onpointermove || done());
  return circle;
}

/** Replaces what a surface shows, and keeps the focus on the same point. One that is held is left alone. */
export function redraw(surface, group) {
  if (surface.isHeld) return;
  const focused = surface.contains(document.activeElement) && document.activeElement.id;
  surface.replaceChildren(group);
  if (focused) document.getElementById(focused)?.focus();
}
