// Asking the studio's server, and showing how far it is when it takes a while.

import { one } from "./dom.js";

const PATIENCE = 400; // milliseconds
const given = new URLSearchParams(location.hash.slice(1)).get("key");
if (given) {
  sessionStorage.studioKey = given;
  history.replaceState(null, "", "/");
}
window.onhashchange = () => location.reload(); // a new key, after a restart on the same port
const headers = { Authorization: `Bearer ${sessionStorage.studioKey}` };
const waiting = new Set();

async function send(method, path, body) {
  const response = await fetch(`/api/${path}`, { method, headers, body }).catch(() => {
    throw new Error("The studio is not running. Start it again; your case is as it was last saved.");
  });
  const answer = response.headers.get("Content-Type") === "application/json" ? response.json() : response.blob();
  if (!response.ok) throw new Error((await answer).error);
  return answer;
}

export async function ask(method, path, query = {}, body = undefined) {
  const request = { since: performance.now() };
  waiting.add(request);
  try {
    return await send(method, `${path}?${new URLSearchParams(query)}`, body);
  } finally {
    waiting.delete(request);
    if (!waiting.size) one("#busy").hidden = true;
  }
}

setInterval(async () => {
  if (![...waiting].some(({ since }) => performance.now() - since > PATIENCE)) return;
  const { progress } = await send("GET", "progress").catch(() => ({}));
  one("#busy span").textContent = progress?.[0] ?? "Working";
  if (progress) one("#busy progress").value = progress[1];
  else one("#busy progress").removeAttribute("value");
  one("#busy button").hidden = !progress;
  one("#busy").hidden = !waiting.size;
}, PATIENCE);
one("#busy button").onclick = () => send("POST", "cancel");
