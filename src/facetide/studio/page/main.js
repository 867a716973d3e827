// The list of cases, starting one, and what belongs to the whole window.

import { isSaved, load, open, post, redo, refresh, undo } from "./case.js";
import { addPhotos, age, buildControls, pickFiles } from "./controls.js";
import { all, complain, html, one } from "./dom.js";
import { ask } from "./server.js";
import { STRIP_AGES, begin, draw, goTo } from "./stage.js";

function showScreen() {
  one("#home").hidden = Boolean(open.id);
  one("#work").hidden = one("#bar").hidden = !open.id;
  sessionStorage.openCase = open.id ?? ""; // so that a reload comes back to it
}

async function showCases() {
  if (open.id) await refresh();
  if (!isSaved() && !confirm("The last change could not be saved. Leave the case anyway?")) return;
  open.id = null;
  complain(null);
  showScreen();
  one("#shelf").hidden = true;
  const { folder, cases } = await ask("GET", "cases");
  one("#folder").textContent = folder;
  one("#shelf").hidden = !cases.length;
  one("#cases").replaceChildren(...cases.map(({ id, name, number = "", saved }) =>
    html("button", { onclick: () => openCase(id).catch(complain) },
      html("b", { dir: "auto" }, name || id),
      html("span", { dir: "auto" }, number),
      html("time", {}, new Date(1000 * saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })))));
}

async function openCase(id) {
  complain(null);
  await buildControls();
  await load(id, draw);
  begin();
  showScreen();
}

/** The first file starts a case, and the rest are more photos of the person. */
async function takeFiles(files) {
  if (!open.id && files.length) {
    const first = files.shift();
    await openCase((await ask("POST", "cases", { name: first.name }, first)).id);
  }
  if (!files.length) return;
  if (open.facts.medium !== "photo") throw new Error("A clip or a scan takes no more photos. Start another case for them.");
  goTo("photos");
  await addPhotos("also", files);
}

async function download(file) {
  complain(null);
  await refresh();
  const later = STRIP_AGES.filter((years) => years > open.facts.from_age);
  const query = file === "ages.png" ? { ages: later.length > 1 ? later : STRIP_AGES } : {};
  const href = URL.createObjectURL(await post(`exports/${file}`, query));
  const when = ["ages.png", "case.facetide"].includes(file) ? "" : ` age ${Math.floor(age())}`;
  html("a", { href, download: `${open.settings.notice.name || open.id}${when} ${file}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

pickFiles(one("#choose"), one("#first-file"), takeFiles);
one("#demo").onclick = () => ask("POST", "demo").then(({ id }) => openCase(id)).catch(complain);
one("#leave").onclick = () => showCases().catch(complain);
one("#undo").onclick = undo;
one("#redo").onclick = redo;
one("#problem button").onclick = () => complain(null);
for (const button of all("[data-export]")) button.onclick = () => download(button.dataset.export).catch(complain);

window.ondragover = (event) => event.preventDefault();
window.ondrop = (event) => {
  event.preventDefault();
  const files = [...event.dataTransfer.files];
  if (!open.id) return takeFiles(files).catch(complain);
  // Whose face it is must not be guessed: a host taken for the person would change the prediction.
  const kind = event.target.closest("[data-extras]")?.dataset.extras;
  if (kind) addPhotos(kind, files).catch(complain);
  else complain(new Error("To add a photo to this case, use Photos. To start another case, go to All cases."));
};
window.onkeydown = ({ key, ctrlKey, metaKey, shiftKey, target }) => {
  if (key === "Escape") complain(null);
  if (!open.id || !(ctrlKey || metaKey) || target.matches("textarea, input:not([type=range])")) return;
  if (key.toLowerCase() === "z") (shiftKey ? redo : undo)();
  if (key === "y") redo();
};
window.onbeforeunload = (event) => {
  if (!isSaved()) event.preventDefault();
};

(sessionStorage.openCase ? openCase(sessionStorage.openCase).catch(showCases) : showCases()).catch(complain);
