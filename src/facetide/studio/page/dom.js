// Building the page. Text only ever goes in as text nodes, so nothing typed can become markup.

export const one = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** The transform that turns a photo anticlockwise by so many right angles, and where it takes a box. */
export const turning = (turns) => `rotate(${-90 * turns})`;
export const upright = ([x, y, width, height], turns) =>
  turns ? upright([y, -x - width, height, width], turns - 1) : [x, y, width, height];

export function show(image, blob) {
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
}

export function press(buttons, isPressed) {
  for (const button of buttons) button.setAttribute("aria-pressed", isPressed(button));
}

export function complain(error) {
  one("#problem span").textContent = error?.message ?? "";
  one("#problem").hidden = !error;
}

export function pickFiles(button, input, take) {
  button.onclick = () => input.click();
  input.onchange = () => {
    take([...input.files]).catch(complain);
    input.value = "";
  };
}

/** Asks a question, and gives the key of the answer that was chosen, or "" for none. */
export function choose(question, answers) {
  const dialog = one("dialog"), button = ([key, words]) => html("button", { onclick: () => dialog.close(key) }, words);
  dialog.replaceChildren(html("h2", { dir: "auto" }, question), html("div", { class: "stack" }, ...Object.entries({ ...answers, "": "Cancel" }).map(button)));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

/** A day like 2015-03-28, as the user's own language writes it. */
export const dayOf = (day) => new Date(`${day}T12:00`).toLocaleDateString([], { dateStyle: "medium" });
