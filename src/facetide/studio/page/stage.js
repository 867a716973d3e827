// The pictures. Each is asked for again only when a setting that it depends on has changed.

import { change, open, post, refresh } from "./case.js";
import { age, drawControls, drawFaces, years } from "./controls.js";
import { all, html, one, press, show } from "./dom.js";
import { drawEditor, hint, useTool } from "./editor.js";
import { drawPlot } from "./plot.js";

export const STRIP_AGES = [5, 10, 15, 20, 30, 45, 60, 75];
const PLOT_AGES = [2, 4, 7, 10, 14, 18, 25, 35, 50, 65, 80];
const turn = one("#turning input"), pictures = {};
let step, chosenView, drawn;

export function goTo(name) {
  step = name;
  useTool("drag");
  return refresh();
}

export function begin() {
  [chosenView, drawn] = ["pair", new Map()];
  for (const image of all("#stage img")) image.removeAttribute("src");
  for (const element of all("[data-media]")) element.hidden = !element.dataset.media.includes(open.facts.medium);
  return goTo("person");
}

async function keep(target, reasons, draw) {
  const key = JSON.stringify(reasons);
  if (drawn.get(target) === key) return;
  await draw();
  drawn.set(target, key);
}

const picture = (image, reasons, ...request) =>
  keep(image, [reasons, request], async () => show(image, await post(...request)));

const address = (kind, reasons) => keep(kind, reasons, async () => {
  URL.revokeObjectURL(pictures[kind]);
  pictures[kind] = URL.createObjectURL(await post(`pictures/${kind}`));
});

function layOut() {
  const { found, head, from_age, age_is_known, other_model, turns, notes = [] } = open.facts, shown = found ? step : "correct";
  const view = { correct: "correct", export: "poster" }[shown] ?? chosenView;
  press(all("#steps button"), (button) => button.value === shown);
  press(all("#views button"), (button) => button.value === view);
  for (const button of all("#steps button")) button.disabled = !found && button.value !== "correct";
  for (const panel of all("[data-step]")) panel.hidden = panel.dataset.step !== shown;
  for (const figure of all("[data-view]")) figure.hidden = !figure.dataset.view.split(" ").includes(view);
  one("#views").hidden = view !== chosenView;
  one("#strip").hidden = !["pair", "wipe"].includes(view);
  one("#aging").hidden = !found || view === "path";
  one("#turning").hidden = view !== "turn";
  one("#turning output").value = `${turn.value}°`;
  one("#pictures").className = view;
  one("#hint").textContent = view === "correct" ? hint()
    : [...notes, ...(other_model ? ["This case was made with another model, so it may look different now."] : [])].join(" ");
  if (!found) return view;
  one("#pictures").style.setProperty("--aspect", view === "turn" ? 1 : (head[2] / head[3]) ** (turns % 2 ? -1 : 1));
  const then = age_is_known ? `age ${years(from_age)}` : `age about ${Math.round(from_age)}`;
  for (const caption of all(".then")) caption.textContent = `Photo, ${then}`;
  for (const caption of all(".now")) caption.textContent = `Prediction, age ${years(age())}`;
  press(all("#strip button"), (button) => +button.value === age());
  return view;
}

/** `isMoving` says that more is to come, so the slower pictures wait. */
export async function draw(isMoving) {
  drawControls();
  const view = layOut(), { settings, facts } = open, shown = { age: age() };
  const { to, notice, ...given } = settings, drawing = { ...given, from_age: facts.from_age };
  const { look, host, hosts, ...fitted } = drawing;
  await address("photo", settings.frame);
  await keep("faces", [facts.faces, facts.chosen, settings.frame], () => drawFaces(pictures.photo));
  if (view === "correct" && facts.found) await address("head", [facts.head, settings.frame]);
  if (view === "correct") drawEditor(pictures);
  if (!facts.found) return;

  if (view === "poster") {
    if (!isMoving()) await picture(one("#poster"), settings, "exports/poster.jpg");
  } else if (view === "path") {
    await keep("plot", fitted, async () => drawPlot(await post("trajectories", { ages: PLOT_AGES }), PLOT_AGES));
  } else if (view === "turn") {
    const degrees = turn.value;
    await picture(one("#before"), drawing, "pictures/turned", { degrees });
    await picture(one("#after"), drawing, "pictures/turned", { degrees, ...shown });
  } else {
    const [before, after] = view === "wipe" ? [one("#over"), one("#under")] : [one("#before"), one("#after")];
    await picture(before, [facts.head, settings.frame], "pictures/original");
    await picture(after, drawing, "pictures/preview", shown);
  }
  if (one("#strip").hidden) return;
  for (const button of all("#strip button")) {
    if (!isMoving()) await picture(button.firstChild, drawing, "pictures/preview", { age: button.value });
  }
}

one("#strip").append(...STRIP_AGES.map((to) =>
  html("button", { value: to, "aria-label": `Age ${to}`, onclick: () => change({ to }) }, html("img", { alt: "" }), to)));
for (const button of all("#steps button")) button.onclick = () => goTo(button.value);
for (const button of all("#views button")) {
  button.onclick = () => {
    chosenView = button.value;
    refresh();
  };
}
one("#onward").onclick = () => goTo("export");
one("#wipe input").oninput = ({ target }) => one("#wipe").style.setProperty("--at", `${target.value}%`);
turn.oninput = refresh;
one("#pictures").onpointermove = ({ buttons, movementX, currentTarget }) => {
  if (!buttons || currentTarget.className !== "turn") return;
  turn.value = +turn.value + movementX / 2;
  refresh();
};
