// Tying a field to a setting. A field that is in use is never rewritten, and what cannot be saved says why beside it.

import { change, screen } from "./case.js";
import { all, complain, html } from "./dom.js";

const withValue = (part, [key, ...rest], value) => ({ ...part, [key]: rest.length ? withValue(part[key], rest, value) : value });

/** The way to a setting like `look.shape`. A third key is a user's own attribute, whose name may hold dots. */
export function at(name) {
  const keys = name.match(/^(\w+)(?:\.(\w+))?(?:\.(.+))?$/).slice(1).filter(Boolean);
  return { get: (settings) => keys.reduce((part, key) => part[key], settings), set: (value) => (settings) => withValue(settings, keys, value) };
}

/** The `value` that a field holds, or the `fault` with what was typed. */
function reading(field) {
  const { type, value, min, max } = field, text = value.trim();
  if (type === "checkbox") return { value: field.checked };
  if (type === "range" || "number" in field.dataset) return { value: +value };
  if (field.validity.badInput) return { fault: "This is not a whole date." };
  if (type === "date" && !field.validity.valid) return { fault: "Give the year in four digits, from 1850 on." };
  if (field.inputMode !== "decimal") return { value: ["text", "textarea"].includes(type) ? value : value || null };
  if (!text) return { value: null };
  const number = +text.replace(",", ".");
  if (!/^(\d+[.,]?\d*|[.,]\d+)$/.test(text)) return { fault: "Give one number, such as 7 or 7.5." };
  return number >= +min && number <= +max ? { value: number } : { fault: `Give an age from ${min} to ${max}.` };
}

function listenToTyping(field) {
  const { name, get, set } = field.tie, label = field.ariaLabel;
  let step;
  const typed = () => {
    const { value, fault } = reading(field);
    screen.case.type(name, { text: field.value, edit: set(value), fault, label, step: (step ??= Symbol()), shown: (settings) => get(settings) ?? "" });
  };
  field.oninput = typed;
  field.onkeydown = ({ key, isComposing }) => {
    if (isComposing || !screen.case.drafts.has(name)) return;
    if (key === "Escape") screen.case.discard(name);
    if (key !== "Enter") return;
    typed();
    screen.case.commit(name);
  };
  field.onblur = () => {
    if (!screen.case) return;
    // A date that is partly typed has no value, so it sends no events.
    if (field.validity.badInput || screen.case.drafts.get(name)?.fault) typed();
    step = null;
    screen.case.commit(name);
    screen.refresh();
  };
}

/** `get` finds the field's value in the settings, and `set` makes the edit for a value. */
export function tie(field, { name = field.name, get, set } = at(field.name)) {
  field.tie = { name, get, set, isTyped: ["text", "textarea", "date"].includes(field.type) };
  field.classList.add("tied");
  field.ariaLabel ??= field.labels[0].firstChild.textContent.trim(); // without the problem, which joins the label
  if (field.tie.isTyped) listenToTyping(field);
  else field.onchange = () => change(set(reading(field).value));
  if (field.type === "range") field.oninput = () => screen.case.slide(set(+field.value), "slow" in field.dataset);
  return field;
}

// A slider that is let go where it started sends no change event.
window.onpointerup = () => screen.case?.sliding && screen.case.change(screen.case.sliding.edit).catch(complain);

function explain(field, problem) {
  field.setAttribute("aria-invalid", Boolean(problem));
  if (problem && !field.explanation) field.after((field.explanation = html("small", { class: "problem", role: "status" })));
  if (field.explanation) Object.assign(field.explanation, { textContent: problem ?? "", hidden: !problem });
}

function drawTyped(field, store, value) {
  const draft = store.drafts.get(field.tie.name), text = draft?.text ?? String(value ?? "");
  const isUpset = field.upheavals !== store.upheavals;
  field.upheavals = store.upheavals;
  explain(field, draft?.problem);
  if (field === document.activeElement && (draft || !isUpset || reading(field).value === (value ?? null))) return;
  if (field.value !== text || (!draft && field.validity.badInput)) field.value = text;
}

export function drawFields(store) {
  const settings = store.settings;
  for (const field of all(".tied")) {
    const value = field.tie.get(settings), output = field.nextElementSibling;
    if (field.tie.isTyped) drawTyped(field, store, value);
    else if (field.type === "checkbox") field.checked = value;
    else if (field.value !== String(value ?? "")) field.value = value ?? (field.type === "range" ? 0 : "");
    if (output?.tagName !== "OUTPUT") continue;
    const isPlain = field.step === "1" || "plain" in field.dataset;
    output.value = value === null ? "Auto" : isPlain ? +(+field.value).toPrecision(7) : `${Math.round(100 * field.value)}%`;
    output.parentNode.classList.toggle("automatic", value === null);
  }
}
