// The list of cases: searching it, and deleting with a way back.

import { pathOf, stores } from "./case.js";
import { all, choose, complain, dayOf, html, one, show } from "./dom.js";
import { ask } from "./server.js";

/** Text without case or accents, so that zoe finds Zoë. */
const plain = (text) => text.normalize("NFD").replace(/\p{Diacritic}/gu, "").toLowerCase();
const inBin = (id) => `deleted/${encodeURIComponent(id)}`;
let latest;

const covers = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
    covers.unobserve(target);
    ask("GET", `${pathOf(target.dataset.id)}/cover`).then((file) => show(target, file), () => {});
  }
});

function search() {
  const words = plain(one("#search").value).split(/\s+/), rows = all("#cases li");
  for (const row of rows) row.hidden = !words.every((word) => row.words.includes(word));
  one("#none").hidden = !rows.length || rows.some((row) => !row.hidden);
}
one("#search").oninput = search;

function describe({ id, name, number, today, due, is_due, saved }) {
  const facts = [number, today !== undefined && `Age today ${today}`, `Changed ${new Date(1000 * saved).toLocaleDateString([], { dateStyle: "medium" })}`];
  return [
    html("div", {}, html("b", { dir: "auto" }, name?.trim() || id), html("span", {}, ...facts.filter(Boolean).map((fact) => html("bdi", {}, fact)))),
    ...(due ? [html("span", { class: is_due ? "due" : "" }, `${is_due ? "Due since" : "Next due"} ${dayOf(due)}`)] : []),
    ...(stores.get(id)?.problems.length || stores.get(id)?.stalled ? [html("span", { class: "due" }, "Not saved")] : []),
  ];
}

export async function drawList(open, justDeleted = null) {
  const asked = (latest = ask("GET", "cases")), { folder, cases, deleted } = await asked;
  if (asked !== latest) return;
  /** A double click would otherwise reach the row that moves up. */
  const action = (words, entry, act) => html("button", {
    class: "quiet", "aria-label": `${words} ${entry.name || entry.id}`,
    onclick: ({ detail: clicks }) => clicks > 1 || act(entry).then((answer) => drawList(open, answer), complain),
  }, words);
  const remove = async (entry) => {
    await stores.get(entry.id)?.snapshot();
    return { ...entry, ...await ask("DELETE", pathOf(entry.id)) };
  };
  const restore = async ({ id }) => void await ask("POST", inBin(id));
  const erase = async ({ id, name }) => {
    if (!await choose(`Erase ${name || id} and its photos for good?`, { yes: "Erase for good" })) return;
    await ask("DELETE", inBin(id));
    stores.delete(id);
  };
  const row = (entry) => {
    const image = html("img", { alt: "", "data-id": entry.id }), parts = describe(entry);
    covers.observe(image);
    const words = plain([entry.id, entry.name, entry.number, entry.is_due ? "due" : ""].join(" "));
    return Object.assign(html("li", {}, html("button", { onclick: () => open(entry.id) }, image, ...parts), action("Delete", entry, remove)), { words });
  };
  covers.disconnect();
  for (const image of all("#cases img")) URL.revokeObjectURL(image.src);
  one("#folder").textContent = folder;
  one("#list").hidden = !cases.length && !deleted.length;
  one("#cases").replaceChildren(...cases.map(row));
  one("#bin").hidden = !deleted.length;
  one("#bin summary").textContent = `Deleted cases (${deleted.length})`;
  one("#bin ul").replaceChildren(...deleted.map((entry) =>
    html("li", {}, describe(entry)[0], action("Restore", entry, restore), action("Erase", entry, erase))));
  one("#deleted").replaceChildren(...(justDeleted ? [html("bdi", {}, justDeleted.name || justDeleted.id), " was deleted.", action("Bring back", justDeleted, restore)] : []));
  search();
}
