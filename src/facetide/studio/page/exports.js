// Saving files. An export is of the case as it was when its button was pressed, whatever happens meanwhile.

import { screen } from "./case.js";
import { all, complain, html } from "./dom.js";
import { CANCELLED, ask } from "./server.js";
import { STRIP_AGES, tell } from "./stage.js";

const DOWNLOAD_TIME = 60_000; // milliseconds

async function download(store, file) {
  const { settings, facts, problems: [first] } = await store.snapshot();
  if (first) throw new Error(`${first.label} is not saved. ${first.problem}`);
  const later = STRIP_AGES.filter((years) => years > facts.from_age);
  const query = file === "ages.png" ? { ages: later.length > 1 ? later : STRIP_AGES } : {};
  const made = await ask("POST", `${store.path}/exports/${file}`, query, settings), href = URL.createObjectURL(made);
  html("a", { href, download: made.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_TIME);
  if (screen.case === store) tell(made.notes);
}

for (const button of all("[data-export]")) {
  button.onclick = async ({ detail: clicks }) => {
    const store = screen.case;
    if (clicks > 1) return;
    complain(null);
    store.exporting = true;
    await download(store, button.dataset.export).catch((error) => error.status === CANCELLED || complain(error));
    store.exporting = false;
    store.pull(); // for the day of issue
  };
}
