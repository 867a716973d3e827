// The face's own trajectory beside the linear one, with both axes to one scale.

import { one, svg } from "./dom.js";

const [WIDTH, HEIGHT, MARGIN] = [760, 480, 50];
const NAMES = { svr: "This face's own path", linear: "Linear: one direction for everybody" };
const AGES = [2, 4, 7, 10, 14, 18, 25, 35, 50, 65, 80];

/** The ages along a trajectory: the usual ones, and those that are marked. */
export const plotAges = (marks) => [...new Set([...AGES, ...marks.map(({ age }) => age)])].sort((a, b) => a - b);

/** Each of the `marks` has an `age` and its `words`, and is ringed on the way of the `method` in use. */
export function drawPlot(ways, marks, method) {
  const ages = plotAges(marks), marked = marks.map(({ age }) => ways[method][ages.indexOf(age)]);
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
    ...Object.entries(ways).map(([name, way]) => {
      const own = name === "svr";
      let labelled = [Infinity, Infinity];
      return svg("g", { class: name },
        text(own ? 30 : WIDTH - 10, 16, NAMES[name], own ? "start" : "end"),
        svg("polyline", { points: way.map(([x, y]) => [X(x), Y(y)]).join(" ") }),
        ...way.flatMap(([x, y], index) => {
          const dot = svg("circle", { cx: X(x), cy: Y(y), r: 3.5 });
          const isCrowded = [labelled, ...marked.map(([x, y]) => [X(x), Y(y)])]
            .some(([across, down]) => Math.hypot(X(x) - across, Y(y) - down) < 24);
          if (isCrowded || !AGES.includes(ages[index])) return dot;
          labelled = [X(x), Y(y)];
          return [dot, own ? text(X(x) + 9, Y(y) + 3, ages[index], "start") : text(X(x), Y(y) + 18, ages[index])];
        }));
    }),
    ...marked.map(([x, y], index) => svg("g", { class: "mark" },
      svg("circle", { cx: X(x), cy: Y(y), r: 7 }), text(X(x), Y(y) + (index ? -13 : 23), marks[index].words))),
  );
}
