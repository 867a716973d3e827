// Dragging the features of the prediction. A drag is kept in millimetres on the face, so it holds at every age.

import { change } from "./case.js";
import { one, svg } from "./dom.js";
import { at } from "./fields.js";
import { handle, redraw } from "./points.js";

const surface = one("#features"), edits = at("look.edit");
const twinOf = (name) => name.replace(/^(left|right)/, (side) => (side === "left" ? "right" : "left"));

function moving(name, [x, y], most) {
  const moves = { [`${name}-x`]: x, [`${name}-y`]: y };
  if (one("#mirrored").checked && twinOf(name) !== name) Object.assign(moves, { [`${twinOf(name)}-x`]: -x, [`${twinOf(name)}-y`]: y });
  return (settings) => {
    const sums = Object.entries(moves).map(([key, move]) => [key, +Math.max(-most, Math.min(most, (edits.get(settings)[key] ?? 0) + move)).toFixed(1)]);
    return edits.set({ ...edits.get(settings), ...Object.fromEntries(sums) })(settings);
  };
}

one("#unedit").onclick = () => change(edits.set({}));

export function drawFeatures({ size, places, to_millimetres, most }, settings) {
  const feature = ([name, place]) => handle(surface, {
    at: place, radius: size[1] / 110, id: `feature-${name}`, "aria-label": name.replace("-", " "),
    class: edits.get(settings)[`${name}-x`] || edits.get(settings)[`${name}-y`] ? "changed" : "",
  }, (to, from) => change(moving(name, to_millimetres.map(([a, b]) => a * (to[0] - from[0]) + b * (to[1] - from[1])), most)));
  surface.setAttribute("viewBox", [-0.5, -0.5, ...size].join(" "));
  redraw(surface, svg("g", {}, ...Object.entries(places).map(feature)));
}
