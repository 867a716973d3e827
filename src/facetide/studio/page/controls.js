// The header and the side panel. A field's name is the setting that it holds.

import { change, screen, setting } from "./case.js";
import { all, complain, dayOf, html, one, press } from "./dom.js";
import { at, drawFields, tie } from "./fields.js";
import { drawLooks, swatches } from "./looks.js";
import { drawPhotos } from "./photos.js";
import { ask } from "./server.js";

/** Cut, not rounded, so that nobody is called 18 on the eve of that birthday. */
export const years = (age) => Math.floor(10 * age + 1e-6) / 10;
export const ageOf = (settings, facts) => settings.to ?? facts.age;
const isDated = ({ born, taken }) => Boolean(born && taken);

function row({ part, label, help, optional, media, input: { type, choices, ...attributes } }) {
  const words = { dir: "auto", autocomplete: "off" };
  const field = type === "select" ? html(type, attributes, ...choices.map(([value, text]) => html("option", { value }, text)))
    : type === "textarea" ? html(type, { ...attributes, ...words, rows: 2 })
    : html("input", { type, ...attributes, ...(type === "text" && words) });
  const output = type === "range" ? [html("output")] : [];
  const line = html("label", { class: part === "look" ? "row" : "", "data-media": media, title: help }, label, field, ...output);
  if (type === "range" && optional) line.append(html("button", { class: "quiet unset", onclick: () => change(at(field.name).set(null)) }, "Back to automatic"));
  return line;
}

/** Adds the fields that the record of settings has for a case's look and notice, and ties every field. */
export async function buildControls() {
  const listed = await ask("GET", "controls"), isColour = ({ input }) => input.type === "color";
  const controls = listed.filter((control) => !isColour(control));
  one("#colours").append(...listed.filter(isColour).map(swatches));
  controls.forEach((control, index) => {
    const heading = control.section === controls[index - 1]?.section ? [] : [html("h3", { "data-media": control.media }, control.section)];
    one(`[data-part=${control.part}]`).append(...heading, row(control));
  });
  const age = (settings) => ageOf(settings, screen.case.facts) ?? 1, { set } = at("to");
  tie(one("#age"), { get: (settings) => Math.floor(age(settings)), set });
  tie(one("#years"), { name: "to", get: (settings) => settings.to ?? years(age(settings)), set });
  tie(one("[name=from_age]"), {
    ...at("from_age"), get: (settings) => (isDated(settings) ? years(screen.case.facts.from_age) : settings.from_age),
  });
  // The first date of birth moves the picture to today. Correcting it keeps the age that was chosen.
  tie(one("[name=born]"), { ...at("born"), set: (born) => (settings) => ({ ...settings, born, to: settings.born || !born ? settings.to : null }) });
  for (const field of all("#work [name]:not(.tied)")) tie(field);
}

one("#today").onclick = () => change(setting({ to: null }));
one("#retry").onclick = () => {
  complain(null);
  screen.case.pull(); // any new work starts the queue again
};

function drawHeader(store) {
  const problems = store.problems.map(({ label }) => label).join(", ");
  one("#title").textContent = store.title;
  one("#saved").textContent = store.stalled ? "Not saved" : problems ? `Not saved: ${problems}` : store.isSaved ? "Saved" : "Saving…";
  one("#saved").classList.toggle("problem", Boolean(store.stalled || problems));
  one("#retry").hidden = !store.stalled;
  one("#undo").disabled = !store.past.length && store.isSaved;
  one("#redo").disabled = !store.future.length;
}

export function drawControls(store) {
  const { settings, facts } = store;
  drawHeader(store);
  drawPhotos(store);
  drawLooks(store);
  one("[name=frame]").max = facts.frames - 1;
  one("[name=from_age]").disabled = isDated(store.saved) && !facts.problem && !store.drafts.has("from_age");
  one("[name='look.emotion_amount']").disabled = !settings.look.emotion;
  drawFields(store);
  for (const button of all("[data-export]")) button.disabled = Boolean(store.exporting);
  if (!facts.found) return;

  const { age: guess, low, high, male } = facts.estimate;
  one("[name=from_age]").placeholder = `about ${Math.round(facts.age_is_known ? guess : facts.from_age)}`;
  one("[name=sex] option").textContent = `Looks ${male > 0.5 ? "male" : "female"}`;
  one("#estimate").textContent = `The face looks ${Math.round(guess)} (likely ${Math.round(low)} to ${Math.round(high)}).`
    + (isDated(settings) ? " The age comes from the dates." : "");
  one("#due").textContent = facts.due ? `A new progression is due on ${dayOf(facts.due)}.` : "Saving a picture or a poster fills this in.";
  one("#today").hidden = facts.today === null;
  one("#today").textContent = `Today: ${Math.floor(facts.today)}`;
  press([one("#today")], () => settings.to === null);
}
