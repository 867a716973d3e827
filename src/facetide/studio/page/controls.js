// The fields of the side panel. Each one's name is the setting that it holds.

import { change, open, path, post, slide } from "./case.js";
import { all, complain, html, one, press, svg, turning, upright } from "./dom.js";
import { ask } from "./server.js";

const TYPING_PAUSE = 700; // milliseconds
let fields;
const thumbnails = new Map();
/** Cut, not rounded, so that nobody is called 18 on the eve of that birthday. */
export const years = (age) => Math.floor(10 * age + 1e-6) / 10;
export const age = () => open.settings.to ?? open.facts.age;

/** The keys that lead to a field's setting. The third is a user's own attribute, whose name may hold dots. */
const keysOf = (field) => field.name.match(/^(\w+)(?:\.(\w+))?(?:\.(.+))?$/).slice(1).filter(Boolean);
const withValue = (part, [key, ...rest], value) => ({ ...part, [key]: rest.length ? withValue(part[key], rest, value) : value });

function changesOf(field) {
  const isNumber = ["range", "number"].includes(field.type) || "number" in field.dataset;
  const isText = ["text", "textarea"].includes(field.type);
  const typed = isText ? field.value : field.value === "" ? null : isNumber ? +field.value : field.value;
  const value = field.type === "checkbox" ? field.checked : typed;
  return field.name === "born" ? { born: value, to: null } : withValue(open.settings, keysOf(field), value);
}

function label(field) {
  const output = field.nextElementSibling, isPlain = field.step === "1" || "plain" in field.dataset;
  if (output) output.value = isPlain ? +(+field.value).toPrecision(7) : `${Math.round(100 * field.value)}%`;
}

function row({ part, label, media, input: { type, choices, ...attributes } }) {
  const words = { dir: "auto", autocomplete: "off" };
  const field = type === "select" ? html(type, attributes, ...choices.map(([value, text]) => html("option", { value }, text)))
    : type === "textarea" ? html(type, { ...attributes, ...words, rows: 2 })
    : html("input", { type, ...attributes, ...(type === "text" && words) });
  const output = type === "range" ? [html("output")] : [];
  return html("label", { class: part === "look" ? "row" : "", "data-media": media }, label, field, ...output);
}

/** Adds the fields that the record of settings has for a case's look and notice. */
export async function buildControls() {
  const controls = await ask("GET", "controls");
  if (fields) return;
  controls.forEach((control, index) => {
    const heading = control.section === controls[index - 1]?.section ? [] : [html("h3", {}, control.section)];
    one(`[data-part=${control.part}]`).append(...heading, row(control));
  });
  fields = all("#work [name]");
  fields.forEach(listen);
}

function listen(field) {
  let pause;
  const commit = () => {
    clearTimeout(pause);
    // A year passes through 2, 20 and 201 as it is typed.
    if (field.type !== "date" || field.checkValidity()) change(changesOf(field));
  };
  field.onchange = commit;
  field.oninput = () => {
    label(field);
    clearTimeout(pause);
    if (field.type !== "range") pause = setTimeout(commit, TYPING_PAUSE);
    else if (!("slow" in field.dataset)) slide(changesOf(field));
  };
  field.onblur = () => open.id && sync(field);
}

function sync(field) {
  const value = keysOf(field).reduce((part, key) => part[key], open.settings) ?? (field.type === "range" ? 0 : "");
  if (field.type === "checkbox") field.checked = value;
  else if (field.value !== String(value)) field.value = value;
  label(field);
}

one("#age").oninput = ({ target }) => slide({ to: +target.value });
one("#age").onchange = one("#years").onchange = ({ target }) => change({ to: target.value ? +target.value : null });
one("#today").onclick = () => change({ to: null });

export async function addPhotos(kind, files) {
  for (const upload of files) {
    const { file } = await ask("POST", path("/photos"), { name: upload.name }, upload);
    const others = open.settings[kind].filter((extra) => extra.file !== file);
    change({ [kind]: [...others, { file, age: null }], ...(kind === "hosts" && { host: file }) });
  }
}

export function pickFiles(button, input, take) {
  button.onclick = () => input.click();
  input.onchange = () => {
    take([...input.files]).catch(complain);
    input.value = "";
  };
}

for (const group of all("[data-extras]")) {
  const [, button, input] = group.children;
  pickFiles(button, input, (files) => addPhotos(group.dataset.extras, files));
}

function extraRow(kind, { file, age }) {
  const name = file.split("/")[1];
  const edited = (edit) => ({ [kind]: open.settings[kind].flatMap((extra) => (extra.file === file ? edit(extra) : extra)) });
  const remove = () => change({ ...edited(() => []), ...(kind === "hosts" && open.settings.host === file && { host: null }) });
  const use = () => change({ host: open.settings.host === file ? null : file });
  const setAge = ({ target }) => change(edited((extra) => ({ ...extra, age: target.value ? +target.value : null })));
  const image = html("img", { alt: "" });
  if (!thumbnails.has(file)) thumbnails.set(file, post("pictures/extra", { file }).then(URL.createObjectURL));
  thumbnails.get(file).then((address) => (image.src = address), () => thumbnails.delete(file));
  const control = kind === "hosts"
    ? html("button", { value: file, onclick: use }, "Use")
    : html("input", { type: "number", placeholder: "Age", "aria-label": `Age in ${name}`, value: age ?? "", onchange: setAge });
  return html("li", {}, image, html("span", { title: name }, name), control, html("button", { class: "quiet", onclick: remove }, "Remove"));
}

export function drawFaces(photo) {
  const { faces, chosen, size: [width, height], medium } = open.facts;
  const choose = (face) => change({ face, ...(medium === "photo" && { marks: [], protect: [] }) });
  one("#which").hidden = faces.length < (open.facts.found ? 2 : 1);
  one("#faces").replaceChildren(...faces.map(({ number, box, turns }) =>
    html("button", { "aria-label": `Face ${number}`, "aria-pressed": number === chosen, onclick: () => choose(number) },
      svg("svg", { viewBox: upright(box, turns).join(" ") }, svg("image", { href: photo, width, height, transform: turning(turns) })))));
}

export function drawControls() {
  const { settings, facts } = open;
  const dated = Boolean(settings.born && settings.taken);
  one("#title").textContent = settings.notice.name || open.id;
  one("#undo").disabled = !open.past.length;
  one("#redo").disabled = !open.future.length;
  one("[name=frame]").max = facts.frames - 1;
  fields.filter((field) => !field.matches(":focus:not(select, [type=range], [type=checkbox]), :active")).forEach(sync);
  one("[name=from_age]").disabled = dated;
  one("[name='look.emotion_amount']").disabled = !settings.look.emotion;
  one("#likeness").hidden = !settings.relatives.length;
  for (const group of all("[data-extras]")) {
    const kind = group.dataset.extras, listed = JSON.stringify(settings[kind]);
    if (group.listed !== listed) group.firstChild.replaceChildren(...settings[kind].map((extra) => extraRow(kind, extra)));
    group.listed = listed;
  }
  press(all("[data-extras=hosts] [value]"), (button) => button.value === settings.host);
  one("#estimate").textContent = "";
  if (!facts.found) return;

  const { age: guess, low, high, male } = facts.estimate;
  if (dated) one("[name=from_age]").value = years(facts.from_age);
  one("[name=from_age]").placeholder = `about ${Math.round(facts.age_is_known ? guess : facts.from_age)}`;
  one("[name=sex] option").textContent = `Looks ${male > 0.5 ? "male" : "female"}`;
  one("#estimate").textContent = `The face looks ${Math.round(guess)} (likely ${Math.round(low)} to ${Math.round(high)}).`
    + (facts.age_is_known && settings.sex ? "" : " Give what you know, for a truer result.");
  one("#age").value = Math.floor(age());
  one("#years").value = years(age());
  one("#today").hidden = !facts.today;
  one("#today").textContent = `Today: ${Math.floor(facts.today)}`;
  press([one("#today")], () => settings.to === null);
}
