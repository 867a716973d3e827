// Going between the list and a case, starting one, and what belongs to the whole window.

import { screen, storeOf, stores } from "./case.js";
import { buildControls } from "./controls.js";
import { choose, complain, one, pickFiles } from "./dom.js";
import { isPlacing, unplace, useTool } from "./editor.js";
import "./exports.js";
import { addFiles } from "./photos.js";
import { ask, upload } from "./server.js";
import { drawList } from "./list.js";
import { begin, goTo } from "./stage.js";

const SCAN = /\.(glb|gltf|obj|off|pcd|ply|stl)$/i, CASE = /\.facetide$/i;
const ready = buildControls();
let visit = 0;

/** Shows a case, or with no id the list. Only the latest call has its way. */
async function arrive(id) {
  const own = ++visit;
  document.activeElement.blur();
  screen.case?.commitAll();
  complain(null);
  const store = await ready.then(() => id && storeOf(id)).catch(complain);
  if (own !== visit) return;
  useTool("drag");
  screen.case = store || null;
  one("#home").hidden = Boolean(store);
  one("#work").hidden = one("#bar").hidden = !store;
  if (store) return begin();
  history.replaceState(null, "");
  const saving = [...stores.values()].filter((left) => !left.isSaved);
  await drawList(go).catch(complain);
  await Promise.allSettled(saving.map((left) => left.snapshot()));
  if (saving.length && own === visit) await drawList(go).catch(complain);
}

/** The case is kept in the history's state, so that Back and reloading work, and no name enters an address. */
function go(id) {
  if (id !== history.state) history.pushState(id, "");
  return arrive(id);
}

/** Starts a case, and opens it unless the user has gone elsewhere meanwhile. */
async function start(request) {
  const own = visit, { id } = await request;
  if (own === visit) await go(id);
  else if (!screen.case) await drawList(go);
  return storeOf(id);
}

async function startEach(files) {
  const problems = [];
  for (const file of files) await upload("cases", {}, [file]).catch(({ message }) => problems.push(message));
  if (!screen.case) await drawList(go);
  if (problems.length) throw new Error(problems.join("\n"));
}

async function takeFiles(files) {
  const scans = files.filter(({ name }) => SCAN.test(name));
  complain(null);
  if (files.length === 1 || scans.length === 1) return start(upload("cases", {}, files));
  if (!files.length) return;
  const mayBeOne = files.every(({ name, type }) => !SCAN.test(name) && !CASE.test(name) && !type.startsWith("video/"));
  const answers = { ...(mayBeOne && { one: `One person, with ${files[0].name} as the main photo` }), each: "Start a case for each" };
  const answer = await choose(`Who is in these ${files.length} files?`, answers);
  if (answer === "each") await startEach(files);
  if (answer !== "one") return;
  const store = await start(upload("cases", {}, files.slice(0, 1)));
  if (screen.case === store) goTo("photos");
  await addFiles(store, "also", files.slice(1));
}

/** Whose face it is must not be guessed: a host taken for the person would change the prediction. */
async function dropInto(store, kind, files) {
  const kinds = { photo: { also: "The same person", relatives: "A relative", hosts: "A host, for the hairstyle" }, scan: { companions: "It belongs to this scan" } };
  kind ??= await choose(`What is in ${files.length > 1 ? `these ${files.length} files` : files[0].name}?`, { ...kinds[store.facts.medium], retouched: "The prediction, retouched", new: "Someone else: start another case" });
  if (kind === "new") return takeFiles(files);
  if (kind in kinds.photo) goTo("photos");
  if (kind) await addFiles(store, kind, files);
}

function undo() {
  complain(null);
  if (isPlacing()) unplace();
  else screen.case.undo().catch(complain);
}

function redo() {
  complain(null);
  screen.case.redo().catch(complain);
}

pickFiles(one("#choose"), one("#first-file"), takeFiles);
one("#demo").onclick = ({ detail: clicks }) => clicks > 1 || start(ask("POST", "demo")).catch(complain);
one("#leave").onclick = () => go(null);
one("#undo").onclick = undo;
one("#redo").onclick = redo;
one("#problem button").onclick = () => complain(null);

window.ondragover = (event) => event.preventDefault();
window.ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const files = [...event.dataTransfer.files], kind = event.target.closest("[data-files]")?.dataset.files;
  const folder = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).find((entry) => entry?.isDirectory);
  if (folder) complain(new Error(`${folder.name} is a folder. Open it, and drop the files that you want.`));
  else (screen.case ? dropInto(screen.case, kind, files) : takeFiles(files)).catch(complain);
};
window.onkeydown = (event) => {
  const key = event.key?.toLowerCase();
  if (key === "escape") complain(null);
  if (!screen.case || !(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key)) return;
  event.preventDefault(); // a field's own history knows nothing of the case's
  (key === "y" || event.shiftKey ? redo : undo)();
};
window.onfocus = () => screen.case?.pull();
window.onpopstate = () => location.hash || arrive(history.state);
window.onbeforeunload = (event) => {
  screen.case?.commitAll();
  if ([...stores.values()].some((store) => !store.isSaved || store.exporting)) event.preventDefault();
};

arrive(history.state);
