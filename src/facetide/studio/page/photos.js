// The files that are added to a case, and choosing a face in them or in the main photo.

import { change, same, screen, setting } from "./case.js";
import { all, complain, html, one, pickFiles, press, show } from "./dom.js";
import { tie } from "./fields.js";
import { ask, upload } from "./server.js";

const MOST = 12;
export const nameOf = (file) => file.split("/")[1];

const PHOTOS = ["hosts", "also", "relatives"];
const without = (files, name) => files.filter((file) => nameOf(file) !== name);

/** The edit that adds a file. A photo of the family may be added again, for its next face. */
function adding(store, kind, { file, faces }, age) {
  if (kind === "logo") return setting({ logo: file });
  if (kind === "retouched") return setting({ retouched: { file, age, face: null } });
  if (kind === "companions") return (settings) => ({ ...settings, companions: [...without(settings.companions, nameOf(file)), file] });
  const used = store.settings[kind].filter((extra) => extra.file === file).map(({ face }) => face ?? store.facts.photos[file]?.largest);
  if (used.length >= (kind === "relatives" ? faces : 1)) throw new Error(`${nameOf(file)} is already here.`);
  if (store.settings[kind].length >= MOST) throw new Error(`${nameOf(file)} was left out, since a case holds ${MOST} of these.`);
  const face = used.length ? numbers(faces).find((number) => !used.includes(number)) : null;
  return (settings) => ({ ...settings, [kind]: [...settings[kind], { file, age: null, face }], ...(kind === "hosts" && { host: file }) });
}

/** Each file is kept or named, and goes to this case whichever is on screen by then. */
export async function addFiles(store, kind, files) {
  const problems = [], age = store.settings.to ?? store.facts.age;
  complain(null);
  store.uploads++;
  screen.refresh();
  for (const given of files) {
    try {
      const kept = await upload(`${store.path}/files`, PHOTOS.includes(kind) ? { faces: 1 } : {}, [given]);
      await store.change(adding(store, kind, kept, age));
    } catch ({ message }) {
      problems.push(message.includes(given.name) ? message : `${given.name}: ${message}`);
    }
  }
  store.uploads--;
  screen.refresh();
  if (problems.length) complain(new Error([...(screen.case === store ? [] : [`In ${store.title}:`]), ...problems].join("\n")));
}

for (const group of all("[data-files]")) {
  pickFiles(group.querySelector(":scope > button"), group.querySelector("input"), (files) => addFiles(screen.case, group.dataset.files, files));
}

for (const button of all("[data-remove]")) button.onclick = () => change(setting({ [button.dataset.remove]: null }));

const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);

function faceButton(store, number, query, choose) {
  const image = html("img", { alt: "" });
  const kind = query.file ? "extra" : "face", isChosen = () => button.getAttribute("aria-pressed") === "true";
  ask("POST", `${store.path}/pictures/${kind}`, { ...query, face: number }, store.saved).then((file) => show(image, file), () => {});
  const button = html("button", { value: number, "aria-label": `Face ${number}`, onclick: () => isChosen() || change(choose(number)) }, image);
  return button;
}

/** The row of the `nth` use of a file. It lasts as long as that does, so that typing in it is never disturbed. */
function extraRow(store, kind, file, nth) {
  const name = nameOf(file), { faces, largest } = store.facts.photos[file];
  const own = (settings) => settings[kind].filter((extra) => extra.file === file)[nth];
  const edited = (changes) => (settings) =>
    ({ ...settings, [kind]: settings[kind].flatMap((extra) => (extra !== own(settings) ? extra : changes ? { ...extra, ...changes } : [])) });
  const draftName = `${kind} ${file} ${nth}`;
  const remove = () => {
    store.discard(draftName);
    change((settings) => ({ ...edited(null)(settings), ...(kind === "hosts" && settings.host === file && { host: null }) }));
  };
  const control = kind === "hosts"
    ? html("button", { onclick: () => change(setting({ host: store.settings.host === file ? null : file })) }, "Use")
    : tie(html("input", { type: "text", inputmode: "decimal", min: 0, max: 120, placeholder: "Age", "aria-label": `Age in ${name}` }),
      { name: draftName, get: (settings) => own(settings)?.age, set: (age) => edited({ age }) });
  const buttons = numbers(faces).map((number) => faceButton(store, number, { file }, (face) => edited({ face })));
  const row = html("li", { class: faces > 1 ? "group" : "" },
    html("div", { class: "faces", role: "group", "aria-label": `Faces in ${name}` }, ...buttons),
    html("span", { title: name }, name), control, html("button", { class: "quiet", onclick: remove }, "Remove"));
  row.draw = (settings) => {
    row.hidden = !own(settings);
    press(buttons, (button) => +button.value === (own(settings)?.face ?? largest));
    if (kind === "hosts") press([control], () => settings.host === file);
  };
  return row;
}

function drawExtras(store, kind) {
  const list = one(`[data-files=${kind}] ul`), extras = store.saved[kind].filter(({ file }) => store.facts.photos[file]);
  const uses = extras.map(({ file }, index) => [file, extras.slice(0, index).filter((other) => other.file === file).length]);
  const rows = uses.map((use) => [...list.children].find((row) => row.store === store && same(row.use, use))
    ?? Object.assign(extraRow(store, kind, ...use), { store, use }));
  for (const row of [...list.children]) if (!rows.includes(row)) row.remove();
  rows.forEach((row, index) => list.children[index] === row || list.insertBefore(row, list.children[index]));
  for (const row of rows) row.draw(store.settings);
}

function drawFaces(store) {
  const { faces, chosen, found, medium } = store.facts, list = one("#faces"), drawnFor = [store.id, faces.map(({ frame, ...rest }) => rest)];
  // In a photo, marks say which face is meant.
  const choose = (face) => setting({ face, ...(medium === "photo" ? { marks: [] } : { frame: store.facts.faces[face - 1].frame ?? store.saved.frame }) });
  one("#which").hidden = faces.length < (found && chosen ? 2 : 1);
  if (!one("#which").hidden && !same(list.drawnFor, drawnFor)) {
    list.replaceChildren(...faces.map(({ number, seconds = "" }) => Object.assign(faceButton(store, number, {}, choose), { title: seconds })));
    list.drawnFor = drawnFor;
  }
  press(list.children, (button) => +button.value === chosen);
}

export function drawPhotos(store) {
  drawFaces(store);
  for (const kind of PHOTOS) drawExtras(store, kind);
  one("#likeness").hidden = !store.settings.relatives.length;
  one("#companions").textContent = store.settings.companions.map(nameOf).join(", ");
  for (const [kind, file] of [["logo", store.settings.logo], ["retouched", store.settings.retouched?.file]]) {
    one(`[data-files=${kind}] li`).hidden = !file;
    one(`[data-files=${kind}] span`).textContent = file ? nameOf(file) : "";
  }
}
