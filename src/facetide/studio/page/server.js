// Asking the studio's server, and showing how far it is when it takes a while.

import { one } from "./dom.js";

const PATIENCE = 400; // milliseconds
const given = new URLSearchParams(location.hash.slice(1)).get("key");
if (given) {
  sessionStorage.studioKey = given;
  history.replaceState(null, "", "/");
}
window.onhashchange = () => location.reload(); // a new key, after a restart on the same port
const headers = { Authorization: `Bearer ${sessionStorage.studioKey}`, Window: Math.random() };
const waiting = new Set();

/** The statuses of a change that the other window's beat, of a cancelled request, and of one that is wrong. */
export const [CONFLICT, CANCELLED, REFUSED] = [409, 410, 422];
/** Whether a request was sound, and may succeed later. */
export const mayRetry = ({ status }) => [0, 401, 503].includes(status);
const failure = (message, status) => Object.assign(new Error(message), { status });

/** The answer is data, or else a file with the `notes` that drawing it gave. */
async function send(method, path, body) {
  const response = await fetch(`/api/${path}`, { method, headers, body }).catch(() => {
    throw failure("The studio is not running. Start it again; your case is as it was last saved.", 0);
  });
  if (!response.ok) throw failure((await response.json()).error, response.status);
  if (response.headers.get("Content-Type") === "application/json") return response.json();
  const { name = "", notes = [] } = JSON.parse(response.headers.get("About")) ?? {}, blob = await response.blob();
  return Object.assign(new File([blob], name, { type: blob.type }), { notes });
}

export async function ask(method, path, query = {}, body = undefined) {
  const request = { since: performance.now() };
  waiting.add(request);
  try {
    return await send(method, `${path}?${new URLSearchParams(query)}`, body instanceof FormData ? body : JSON.stringify(body));
  } finally {
    waiting.delete(request);
    if (!waiting.size) one("#busy").hidden = true;
  }
}

export async function upload(path, query, files) {
  const form = new FormData();
  for (const file of files) {
    // A file that has gone would otherwise fail as if the studio had stopped.
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Error(`${file.name} cannot be read. Copy it to this computer, and try again.`);
    });
    form.append("file", file);
  }
  return ask("POST", path, query, form);
}

setInterval(async () => {
  if (![...waiting].some(({ since }) => performance.now() - since > PATIENCE)) return;
  const { progress, words = "Working" } = await send("GET", "progress").catch(() => ({}));
  one("#busy span").textContent = progress?.[0] ?? words;
  if (progress) one("#busy progress").value = progress[1];
  else one("#busy progress").removeAttribute("value");
  one("#busy button").hidden = !progress;
  one("#busy").hidden = !waiting.size;
}, PATIENCE);
one("#busy button").onclick = () => send("POST", "cancel");
