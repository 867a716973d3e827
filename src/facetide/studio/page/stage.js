// The steps and the pictures. Each picture is asked for again only when a setting that it depends on has changed.

import { change, screen, setting } from "./case.js";
import { ageOf, drawControls, years } from "./controls.js";
import { all, html, one, press, show } from "./dom.js";
import { drawEditor, drawTools, hint, tool, useTool } from "./editor.js";
import { drawPlot, plotAges } from "./plot.js";
import { drawFeatures } from "./reshape.js";
import { ask } from "./server.js";

export const STRIP_AGES = [5, 10, 15, 20, 30, 45, 60, 75];
const THUMBNAIL = 200; // pixels
const turn = one("#turning input"), addresses = {};
/** `told` holds the notes, or the problem, that drawing each picture gave. */
let step, chosenView, drawn, told, isStale, isDrawing;

export function goTo(name) {
  step = name;
  told.delete(one("#stage"));
  useTool("drag");
  refresh();
}

/** Clears the stage for the case that has just come on screen. */
export function begin() {
  [chosenView, drawn, told] = ["pair", new Map(), new Map()];
  for (const image of all("#stage img, #print, .tiles img")) image.removeAttribute("src");
  for (const drawing of all("#stage svg")) drawing.replaceChildren();
  for (const field of all(".tied")) field.value = "";
  for (const element of all("[data-media]")) element.hidden = !element.dataset.media.includes(screen.case.facts.medium);
  goTo("person");
}

const stepOf = ({ found }) => (found ? step : "correct");
const viewOf = (facts) => ({ correct: "correct", reshape: "reshape", export: "poster" })[stepOf(facts)] ?? chosenView;

function drawNotes({ facts }) {
  const view = viewOf(facts), ofPictures = [...told].flatMap(([image, notes]) => (image.checkVisibility() ? notes : []));
  const notes = facts.problem ? [facts.problem] : [...(view === "correct" ? hint() : []), ...facts.notes, ...ofPictures];
  one("#notes").replaceChildren(...[...new Set(notes)].map((note) => html("li", {}, note)));
}

/** Shows the notes of an export until the next step. */
export function tell(notes) {
  told.set(one("#stage"), notes);
  refresh();
}

function layOut(store) {
  const { found, from_age, age_is_known } = store.facts, shown = stepOf(store.facts), view = viewOf(store.facts);
  const age = ageOf(store.settings, store.facts), isAlone = view === "correct" && tool() === "place";
  press(all("#steps button"), (button) => button.value === shown);
  press(all("#views button"), (button) => button.value === view);
  for (const button of all("#steps button")) button.disabled = !found && button.value !== "correct";
  for (const panel of all("[data-step]")) panel.hidden = panel.dataset.step !== shown;
  for (const part of all("[data-view]")) part.toggleAttribute("hidden", !part.dataset.view.split(" ").includes(view));
  one("#views").hidden = view !== chosenView;
  one("#result").hidden ||= isAlone;
  one("#aging").hidden = !found;
  one("#turning output").value = `${turn.value}°`;
  one("#pictures").className = isAlone ? "alone" : view;
  drawNotes(store);
  if (!found) return;
  const then = age_is_known ? `age ${years(from_age)}` : `age about ${Math.round(from_age)}`;
  for (const caption of all(".then")) caption.textContent = `Photo, ${then}`;
  for (const caption of all(".now")) caption.textContent = `Prediction, age ${years(age)}`;
  press(all("#strip button"), (button) => +button.value === age);
}

/** Draws what is saved, with a slider in motion. The slower pictures wait until nothing moves. */
async function drawPictures(store) {
  const { saved, facts, sliding } = store, view = viewOf(facts), cache = drawn;
  const slid = sliding && !sliding.isSlow ? sliding.edit(saved) : saved, age = ageOf(slid, facts);
  const settings = ["correct", "reshape"].includes(view) ? { ...slid, retouched: null } : slid; // it would hide their effect
  const isMoving = () => isStale || store.sliding;
  const keep = async (target, reasons, [request, query, sent = settings], draw) => {
    const key = JSON.stringify([reasons, request, query]);
    if (cache.get(target) === key || cache !== drawn) return;
    const answer = await ask("POST", `${store.path}/${request}`, query, sent);
    if (cache === drawn) cache.set(target, key) && draw(answer);
  };
  const picture = (image, reasons, ...request) => keep(image, reasons, request, (file) => {
    show(image, file);
    if (!image.closest("button")) told.set(image, file.notes);
  });
  const address = (kind, reasons) => keep(kind, reasons, [`pictures/${kind}`], (file) => {
    URL.revokeObjectURL(addresses[kind]);
    addresses[kind] = URL.createObjectURL(file);
  });
  const { to, notice, logo, issued, ...given } = settings, drawing = { ...given, from_age: facts.from_age };
  const { look, host, hosts, retouched, ...fitted } = drawing, source = [settings.frame, settings.turns, settings.companions];

  if (view === "correct") {
    const hasHead = facts.found && !facts.problem;
    await address("photo", source);
    if (hasHead) await address("head", [facts.head, source]);
    if (screen.case !== store || store.facts !== facts) return;
    if (one("#print").src !== addresses.photo) one("#print").src = addresses.photo;
    drawEditor({ photo: addresses.photo, head: hasHead && addresses.head });
  }
  if (!facts.found || facts.problem) return;
  if (view === "poster") {
    if (!isMoving()) await picture(one("#poster"), [drawing, notice, logo, age], "exports/poster.jpg");
  } else if (view === "path") {
    const start = Math.min(Math.max(years(facts.from_age), 1), 90);
    const marks = [{ age: start, words: `Photo, ${facts.age_is_known ? years(facts.from_age) : Math.round(start)}` }, { age, words: `Prediction, ${years(age)}` }];
    await keep("plot", [fitted, marks, look.method], ["trajectories", { ages: plotAges(marks) }], (ways) => drawPlot(ways, marks, look.method));
  } else if (view === "turn") {
    await picture(one("#before"), fitted, "pictures/turned", { degrees: turn.value });
    await picture(one("#after"), drawing, "pictures/turned", { degrees: turn.value, age });
  } else if (view === "wipe") {
    await picture(one("#under"), drawing, "pictures/preview", { age });
    if (!isMoving()) await picture(one("#over"), drawing, "pictures/aligned", { age });
  } else {
    await picture(one("#before"), [facts.head, source], "pictures/original");
    await picture(one("#after"), drawing, "pictures/preview", { age });
  }
  if (view === "reshape" && !isMoving()) await keep("features", drawing, ["features", { age }], (found) => drawFeatures(found, settings));
  for (const tile of all(".tiles button").filter((tile) => tile.checkVisibility())) {
    const tried = { ...tile.trial({ ...given, retouched: null }), notice: { missing_since: notice.missing_since } };
    if (!isMoving()) await picture(tile.firstChild, tried, "pictures/preview", { age, longest: THUMBNAIL }, tried);
  }
  for (const button of one("#strip").hidden ? [] : all("#strip button")) {
    if (!isMoving()) await picture(button.firstChild, drawing, "pictures/preview", { age: button.value, longest: THUMBNAIL });
  }
}

/** The fields follow at once. One picture is asked for at a time, and moves made meanwhile are skipped. */
async function refresh() {
  if (!screen.case) return;
  drawControls(screen.case);
  drawTools(screen.case);
  layOut(screen.case);
  isStale = true;
  if (isDrawing) return;
  isDrawing = true;
  while (isStale && screen.case && !screen.case.queue.some(({ saves }) => saves)) {
    const store = screen.case;
    isStale = false;
    const problem = await drawPictures(store).then(() => [], ({ message }) => [message]);
    if (screen.case !== store) continue;
    told.set(one("#pictures"), problem);
    one("#pictures").toggleAttribute("data-outdated", problem.length > 0);
    drawNotes(store);
  }
  isDrawing = false;
}
screen.refresh = refresh;

one("#strip").append(...STRIP_AGES.map((to) =>
  html("button", { value: to, "aria-label": `Age ${to}`, onclick: () => change(setting({ to })) }, html("img", { alt: "" }), to)));
for (const button of all("#steps button")) button.onclick = () => goTo(button.value);
for (const button of all("#views button")) {
  button.onclick = () => {
    chosenView = button.value;
    refresh();
  };
}
for (const image of all("#after, #under")) {
  image.addEventListener("load", () => one("#pictures").style.setProperty("--aspect", image.naturalWidth / image.naturalHeight));
}
one("#onward").onclick = () => goTo("export");
one("#wipe input").oninput = ({ target }) => one("#wipe").style.setProperty("--at", `${target.value}%`);
turn.oninput = refresh;
one("#pictures").onpointermove = ({ buttons, movementX, currentTarget }) => {
  if (!buttons || currentTarget.className !== "turn") return;
  turn.value = +turn.value + movementX / 2;
  refresh();
};
