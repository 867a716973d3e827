// What is chosen by picture: the kind of picture, the portrait's hairstyle, smile and glasses, and known colours.

import { change, same } from "./case.js";
import { all, html, one, press } from "./dom.js";

const looking = (changes) => (settings) => ({ ...settings, look: { ...settings.look, ...changes } });
const inWords = (name) => name[0].toUpperCase() + name.slice(1).replace("-", " ");

/** A button that shows the person with these changes. Its `trial` is the edit that it makes. */
function tile(words, changes) {
  const button = html("button", { onclick: () => change(button.trial) }, html("img", { alt: "" }), words);
  return Object.assign(button, { changes, trial: looking(changes) });
}

/** A row of named colours, after one for "not known" and before a picker of any other. */
export function swatches({ label, input: { name, choices } }) {
  const key = name.split(".")[1], choose = (value) => change(looking({ [key]: value }));
  const swatch = ([value, colour]) => {
    const words = value ? inWords(value) : "Not known";
    const button = html("button", { value, title: words, "aria-label": words, onclick: () => choose(value) }, value ? "" : "?");
    if (colour) button.style.setProperty("--colour", colour);
    return button;
  };
  const buttons = [[""], ...choices].map(swatch), caption = html("small");
  const other = html("input", { type: "color", title: "Another colour", "aria-label": "Another colour", onchange: () => choose(other.value) });
  const draw = ({ look: { [key]: value } }) => {
    caption.textContent = `${label}: ${value.replace("-", " ") || "not known"}`;
    press(buttons, (button) => button.value === value);
    if (other !== document.activeElement) other.value = Object.fromEntries(choices)[value] ?? (value || "#ffffff");
  };
  return Object.assign(html("div", {}, caption, html("div", { class: `swatches ${key}`, role: "group", "aria-label": label }, ...buttons, other)), { draw });
}

one("#smiles").append(
  tile("Neutral", { smile: false, glasses: false }), tile("Smile", { smile: true, glasses: false }),
  tile("Glasses", { smile: false, glasses: true }), tile("Both", { smile: true, glasses: true }));
for (const button of all("#kinds button")) {
  const look = looking({ portrait: button.value === "portrait", own_photo: button.value === "own_photo" });
  button.onclick = () => change((settings) => ({ ...look(settings), host: null }));
}

export function drawLooks({ settings, facts }) {
  const { look, host } = settings, kind = look.portrait ? "portrait" : look.own_photo ? "own_photo" : "";
  const list = one("#hairstyles"), styles = [...new Set(["", ...(facts.hairstyles ?? []), look.hairstyle])];
  if (!same(list.styles, styles)) list.replaceChildren(...styles.map((hairstyle) => tile(inWords(hairstyle || "automatic"), { hairstyle })));
  list.styles = styles;
  press(all("#kinds button"), (button) => !host && button.value === kind);
  press(all(".tiles button"), ({ changes }) => Object.entries(changes).every(([key, value]) => look[key] === value));
  one("#kind").textContent = host ? "The face is drawn into the host that is in use under Photos."
    : kind ? "" : "A child who grows by six years or more gets a new portrait. Anyone else stays in their own photo.";
  one("#portrait").hidden = !facts.is_portrait;
  for (const row of one("#colours").children) row.draw(settings);
}
