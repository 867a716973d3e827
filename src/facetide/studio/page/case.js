// The store: all that the page knows of a case. The screen is drawn from it, and never read back.
//
// An edit is a function from settings to settings. Edits are sent in order, each with the revision that it was made
// on, so the server can merge it with another window's. A store outlives its screen, so late work finds its own case.

import { complain } from "./dom.js";
import { CONFLICT, REFUSED, ask, mayRetry } from "./server.js";

const TYPING_PAUSE = 700; // milliseconds
/** The case on screen, if any, and the function that draws it. */
export const screen = { case: null, refresh: () => {} };
export const stores = new Map();
export const pathOf = (id) => `cases/${encodeURIComponent(id)}`;
export const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);
export const setting = (changes) => (settings) => ({ ...settings, ...changes });

/** Makes an edit to the case on screen, and then does `afterwards` unless it was refused. */
export function change(edit, afterwards) {
  complain(null);
  screen.case.change(edit).then(afterwards, complain);
}

export async function storeOf(id) {
  if (!stores.has(id)) {
    const { settings, facts } = await ask("GET", pathOf(id));
    if (!stores.has(id)) stores.set(id, new Case(id, settings, facts));
  } else stores.get(id).pull();
  return stores.get(id);
}

class Case {
  /** Work that waits for the server. The first is under way, unless `stalled` holds the error that stopped it. */
  queue = [];
  stalled = null;
  /** What is typed and not saved, by the field's name: its `text`, its `edit`, and any `problem` with it. */
  drafts = new Map();
  /** A slider in motion: drawn, but not yet saved. */
  sliding = null;
  /** Steps to undo and to redo: the settings `before` and `after` each. */
  past = [];
  future = [];
  /** Counts the changes that came from no field: undoing, and other windows. */
  upheavals = 0;
  uploads = 0;
  exporting = false;

  constructor(id, saved, facts) {
    Object.assign(this, { id, saved, facts, path: pathOf(id) });
  }

  /** The settings as the user has made them, saved or not. */
  get settings() {
    return [...this.queue, this.sliding].reduce((settings, job) => job?.edit?.(settings) ?? settings, this.saved);
  }

  get title() {
    return this.settings.notice.name.trim() || this.id;
  }

  get problems() {
    return [...this.drafts.values()].filter(({ problem }) => problem);
  }

  get isSaved() {
    return !this.drafts.size && !this.uploads && !this.sliding && !this.queue.some(({ saves }) => saves);
  }

  slide(edit, isSlow) {
    this.sliding = { edit, isSlow };
    screen.refresh();
  }

  change(edit) {
    this.sliding = null;
    this.commitAll();
    // A slider or a button that sets the same thing takes the place of what was typed and refused.
    const before = this.settings, after = edit(before);
    for (const [name, { problem, shown }] of this.drafts) if (problem && shown(before) !== shown(after)) this.drafts.delete(name);
    return this.#enqueue({ edit, saves: true, run: () => this.#save(edit) });
  }

  /** Keeps what is typed, and saves it at the next pause. Drafts of one `step` are undone together. */
  type(name, draft) {
    clearTimeout(this.drafts.get(name)?.timer);
    this.drafts.set(name, { ...draft, timer: setTimeout(() => this.commit(name), TYPING_PAUSE) });
    screen.refresh();
  }

  commit(name) {
    const draft = this.drafts.get(name);
    if (!draft?.timer) return;
    clearTimeout(draft.timer);
    Object.assign(draft, { timer: null, problem: draft.fault });
    if (draft.fault) screen.refresh();
    else this.#enqueue({ edit: draft.edit, saves: true, run: () => this.#saveDraft(name, draft) }).catch(complain);
  }

  commitAll() {
    for (const name of this.drafts.keys()) this.commit(name);
  }

  discard(name) {
    clearTimeout(this.drafts.get(name)?.timer);
    this.drafts.delete(name);
    this.upheavals++;
    screen.refresh();
  }

  undo() {
    return this.#travel(this.past, this.future, "after", "before");
  }

  redo() {
    return this.#travel(this.future, this.past, "before", "after");
  }

  /** Takes in what other windows have saved, unless a change is on its way that was made without seeing that. */
  pull() {
    const isIdle = () => this.queue.length === 1 && ![...this.drafts.values()].some(({ timer }) => timer);
    return this.#enqueue({ run: () => this.#load(isIdle) }).catch((error) => screen.case === this && complain(error));
  }

  /** The settings and their facts, once all that was entered so far is saved. */
  snapshot() {
    this.commitAll();
    return this.#enqueue({ run: () => ({ settings: this.saved, facts: this.facts, problems: this.problems }) });
  }

  #enqueue(job) {
    return new Promise((resolve, reject) => {
      const isWorking = this.queue.length && !this.stalled;
      this.queue.push({ ...job, resolve, reject });
      if (!isWorking) this.#work();
    });
  }

  /** A refused job is dropped, so a mistake costs nothing else. If the server is out of reach, the edits wait. */
  async #work() {
    this.stalled = null;
    while (this.queue.length && !this.stalled) {
      screen.refresh();
      const job = this.queue[0];
      try {
        job.resolve(await job.run());
      } catch (error) {
        if (job.edit && mayRetry(error)) complain((this.stalled = error));
        else job.reject(error);
      }
      if (!this.stalled) this.queue.shift();
    }
    for (const job of this.queue) if (!job.edit) job.reject(this.stalled);
    this.queue = this.queue.filter(({ edit }) => edit);
    screen.refresh();
  }

  async #load(isWanted = () => true) {
    const { settings, facts } = await ask("GET", this.path);
    if (!isWanted()) return;
    this.upheavals += !same(settings, this.saved);
    Object.assign(this, { saved: settings, facts });
  }

  async #send(base, wanted) {
    const { settings, facts, merged } = await ask("PATCH", this.path, {}, { base, wanted }).catch(async (error) => {
      if (error.status === CONFLICT) await this.#load();
      throw error;
    });
    this.upheavals += merged;
    Object.assign(this, { saved: settings, facts });
  }

  async #save(edit, step = Symbol()) {
    const before = this.saved, after = edit(before), last = this.past.at(-1);
    if (same(before, after)) return;
    await this.#send(before, after);
    if (last?.step === step) last.after = edit(last.after);
    else this.past.push({ before, after, step });
    this.future.length = 0;
  }

  /** A draft that is refused stays, with its problem, and is tried again after each other: dates limit each other. */
  async #saveDraft(name, draft) {
    try {
      await this.#save(draft.edit, draft.step);
    } catch (error) {
      if (mayRetry(error)) throw error;
      const rival = `Another window changed this to “${draft.shown(this.saved)}”. Press Enter to keep yours, or Esc.`;
      return Object.assign(draft, { problem: error.status === CONFLICT ? rival : error.message, status: error.status });
    }
    if (this.drafts.get(name) === draft) this.drafts.delete(name);
    for (const [name, other] of this.drafts) if (other.status === REFUSED) await this.#saveDraft(name, other);
  }

  /** Typing that was refused goes first. Of a step, only its own change is taken back, so what other windows did meanwhile stays. */
  #travel(from, to, base, wanted) {
    this.commitAll();
    const earlier = [...this.drafts];
    const run = async () => {
      const step = from.at(-1), refused = earlier.filter(([name, draft]) => this.drafts.get(name) === draft && draft.problem);
      for (const [name] of refused) this.drafts.delete(name);
      if (step && !refused.length) {
        await this.#send(step[base], step[wanted]).catch((error) => {
          if (!mayRetry(error)) from.pop();
          throw error;
        });
        to.push({ ...from.pop(), step: null });
      }
      this.upheavals++;
    };
    return this.#enqueue({ saves: true, run });
  }
}
