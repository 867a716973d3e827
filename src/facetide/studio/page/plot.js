// The face's own trajectory beside the linear one, with both axes to one scale.

import { one, svg } from "./dom.js";

const [WIDTH, HEIGHT, MARGIN] = [760, 480, 50];
const NAMES = { svr: "This face's own path, used for the prediction", linear: "Linear: one direction for everybody" };

export function drawPlot(ways, ages) {
  const points = Object.values(ways).flat();
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, right, low, high] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const scale = Math.min((WIDTH - 2 * MARGIN) / (right - left), (HEIGHT - 2.5 * MARGIN) / (high - low));
  const X = (x) => WIDTH / 2 + (x - (left + right) / 2) * scale, Y = (y) => HEIGHT / 2 - (y - (low + high) / 2) * scale;
  const step = [0.5, 1, 2, 5, 10].find((millimetres) => millimetres * scale > 35) ?? 20;
  const ticks = Array.from({ length: 81 }, (_, index) => (index - 40) * step);
  const text = (x, y, words, anchor = "middle") => svg("text", { x, y, "text-anchor": anchor }, words);
  one("#plot").replaceChildren(
    ...ticks.filter((x) => X(x) > 30 && X(x) < WIDTH - 10).flatMap((x) =>
      [svg("line", { x1: X(x), x2: X(x), y1: 30, y2: HEIGHT - 36 }), text(X(x), HEIGHT - 22, x)]),
    ...ticks.filter((y) => Y(y) > 30 && Y(y) < HEIGHT - 36).flatMap((y) =>
      [svg("line", { x1: 30, x2: WIDTH - 10, y1: Y(y), y2: Y(y) }), text(24, Y(y) + 4, y, "end")]),
    text(WIDTH / 2, HEIGHT - 4, "Along the linear direction; the other axis runs across it. Dots are ages."),
    ...Object.entries(ways).map(([method, way]) => {
      const own = method === "svr";
      let labelled = [Infinity, Infinity];
      return svg("g", { class: method },
        text(own ? 30 : WIDTH - 10, 16, NAMES[method], own ? "start" : "end"),
        svg("polyline", { points: way.map(([x, y]) => [X(x), Y(y)]).join(" ") }),
        ...way.flatMap(([x, y], index) => {
          const dot = svg("circle", { cx: X(x), cy: Y(y), r: 3.5 });
          const isCrowded = [labelled, way.map(([x, y]) => [X(x), Y(y)]).at(-1)]
            .some(([across, down]) => Math.hypot(X(x) - across, Y(y) - down) < 24);
          if (isCrowded && index < way.length - 1) return dot;
          labelled = [X(x), Y(y)];
          return [dot, own ? text(X(x) + 9, Y(y) + 3, ages[index], "start") : text(X(x), Y(y) + 18, ages[index])];
        }));
    }),
  );
}
