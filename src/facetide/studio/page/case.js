// The open case: its settings, their history, and keeping the screen and the file up with them.

import { complain, one } from "./dom.js";
import { ask } from "./server.js";

export const open = { id: null, settings: null, facts: null, past: [], future: [] };
// `settled` is the last that the server accepted and `saved` the last on disk; a slider in motion is ahead of both.
let settled, saved, wanted, stale, running, redraw;

export const path = (tail = "") => `cases/${encodeURIComponent(open.id)}${tail}`;
export const post = (tail, query, settings = open.settings) =>
  ask("POST", path(`/${tail}`), query, JSON.stringify(settings));
export const isSaved = () => !open.id || saved === open.settings;

export async function load(id, draw) {
  const settings = await ask("GET", `cases/${encodeURIComponent(id)}`);
  const survey = (given) => ask("POST", `cases/${encodeURIComponent(id)}/survey`, {}, JSON.stringify(given));
  // A case with impossible dates still opens, so that they can be put right. Its pictures say what is wrong.
  const undated = { ...settings, born: null, taken: null, notice: { ...settings.notice, missing_since: null } };
  const facts = await survey(settings).catch(() => survey(undated));
  Object.assign(open, { id, settings, facts, past: [], future: [] });
  settled = saved = settings;
  redraw = draw;
}

/** For a slider in motion: drawn, but neither saved nor a step to undo. */
export function slide(changes) {
  open.settings = { ...open.settings, ...changes };
  refresh();
}

export function change(changes) {
  open.settings = { ...open.settings, ...changes };
  propose(({ past }) => ({ past: [...past, settled], future: [] }));
}

export function undo() {
  if (!open.past.length || wanted) return;
  open.settings = open.past.at(-1);
  propose(({ past, future }) => ({ past: past.slice(0, -1), future: [...future, settled] }));
}

export function redo() {
  if (!open.future.length || wanted) return;
  open.settings = open.future.at(-1);
  propose(({ past, future }) => ({ past: [...past, settled], future: future.slice(0, -1) }));
}

// A slider that is let go where it started sends no change event.
window.onpointerup = () => open.id && !wanted && open.settings !== settled && change({});

function propose(history) {
  wanted = { settings: open.settings, history };
  one("#saved").textContent = "Saving…";
  complain(null);
  refresh();
}

/** Settings that the server refuses are dropped, so a mistake costs nothing else. */
async function settle() {
  const proposal = wanted;
  try {
    open.facts = await post("survey", {}, proposal.settings);
    if (JSON.stringify(proposal.settings) !== JSON.stringify(settled)) Object.assign(open, proposal.history(open));
    settled = proposal.settings;
  } catch (error) {
    complain(error);
    if (wanted === proposal) open.settings = settled;
  }
  if (wanted === proposal) wanted = null;
}

async function save() {
  const settings = settled;
  if (saved !== settings) await ask("PUT", path(), {}, JSON.stringify(settings));
  saved = settings;
}

/** One picture is asked for at a time, and moves made meanwhile are skipped. */
export function refresh() {
  stale = true;
  running ??= (async () => {
    while (stale) {
      stale = false;
      if (wanted) await settle();
      await save().catch(complain);
      if (!wanted) one("#saved").textContent = saved === settled ? "Saved" : "Not saved";
      if (!wanted) await redraw(() => stale || open.settings !== settled).catch(complain);
    }
    running = null;
  })();
  return running;
}
