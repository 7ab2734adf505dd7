// This tab's game, over the protocol in docs/protocol.md. The address names the game, so a reload,
// a copied link and a restarted server all come back to it.

import { byId } from "./dom.js";

const STOPPED = "aem play has stopped. Start it again, and a game that was being recorded goes on from where it was.";

/** The server said no, as against not answering at all. */
export class Refusal extends Error {}

let queue = Promise.resolve();

const pinnedGame = () => location.hash.slice(1) || undefined;

export const pin = (game) => history.replaceState(null, "", game === undefined ? location.pathname : `#${game}`);

export async function call(request) {
  const body = JSON.stringify({ game: pinnedGame(), ...request });
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body, keepalive: true };
  const response = await fetch("api", options).catch(() => Promise.reject(new Error(STOPPED)));
  if (!response.ok) {
    throw new Error(response.status === 403 ? await response.text() : STOPPED);
  }
  const answer = await response.json();
  if (answer.error) {
    throw new Refusal(answer.error);
  }
  return answer;
}

export function report(error) {
  const trouble = byId("trouble");
  const message = error?.message ?? "";
  // A screen reader would read it out again.
  if (trouble.textContent !== message) {
    Object.assign(trouble, { textContent: message, hidden: message === "" });
  }
  trouble.dataset.kind = error instanceof Refusal ? "refusal" : "";
}

/** One thing at a time, in order, with any failure shown. */
export function inTurn(work) {
  queue = queue.then(work).catch(report);
  return queue;
}
