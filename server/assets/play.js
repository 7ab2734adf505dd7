// The page: a client of the protocol in docs/playtesting.md.

import { byId, html } from "./dom.js";
import { carriedIn, drawMap } from "./map.js";
import { drawInsight } from "./pictures.js";
import { askForRatings } from "./ratings.js";

const POLL_MILLISECONDS = 400;
const MAX_SUGGESTIONS = 30;

let places = [];
let shown = { events: [], state: null };
let queue = Promise.resolve();
const typed = { lines: [], at: 0 };

async function call(request) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request), keepalive: true };
  const response = await fetch("api", options).catch(() => Promise.reject(new Error("aem play has stopped.")));
  const answer = await response.json();
  if (answer.error) {
    throw new Error(answer.error);
  }
  return answer;
}

/** One thing at a time, in order, with any failure shown. */
function inTurn(work) {
  const report = (message) => Object.assign(byId("trouble"), { textContent: message, hidden: message === "" });
  queue = queue.then(work).then((message) => report(message ?? ""), (error) => report(error.message));
}

const perform = (request) => inTurn(() => call(request).then(refresh));

function button(text, action) {
  return Object.assign(html("button", {}, text), { onclick: action });
}

/** Adds only what is new, so that a screen reader reads only that. */
function showLog(events) {
  const log = byId("log");
  const changed = shown.events.findIndex((event, index) => event.text !== events[index]?.text);
  const kept = changed === -1 ? shown.events.length : changed;
  [...log.children].slice(kept).forEach((line) => line.remove());
  log.append(...events.slice(kept).map((event) => html("p", { class: event.voice }, event.text)));
}

function showSuggestions(state) {
  const commands = [...state.moves.slice(0, MAX_SUGGESTIONS).map((move) => move.text), "wait"];
  const isOver = ["won", "lost"].includes(state.outcome);
  const moves = isOver ? [] : commands.map((text) => button(text, () => say(text)));
  const rating = state.is_playtest && state.outcome !== "playing" ? [button("Rate this story", () => rate(state))] : [];
  rating.forEach((it) => it.classList.add("primary"));
  const focused = byId("suggestions").querySelector(":focus")?.textContent;
  byId("suggestions").replaceChildren(...rating, ...moves);
  if (focused !== undefined) {
    // The button that had the keyboard's focus has just been replaced.
    ([...rating, ...moves].find((it) => it.textContent === focused) ?? byId("command")).focus();
  }
}

async function refresh() {
  const { events, state } = await call({ op: "log" });
  if (JSON.stringify({ events, state }) === JSON.stringify(shown)) {
    return;
  }
  document.title = byId("title").textContent = state.world.replaceAll("-", " ");
  document.body.dataset.outcome = state.outcome;
  byId("undo").disabled = !state.can_undo;
  byId("next").hidden = state.next === null;
  showLog(events);
  showSuggestions(state);
  drawMap(byId("map"), places, state);
  byId("carried").textContent = carriedIn(state);
  byId("log").scrollTop = byId("log").scrollHeight;
  shown = { events, state };
  await refreshInsight();
}

async function refreshInsight() {
  if (!byId("insight").hidden) {
    drawInsight(await call({ op: "insight" }));
  }
}

function say(text) {
  perform({ op: "say", text });
  byId("command").focus();
}

function rate(state) {
  askForRatings(state, (ratings, isLast) =>
    inTurn(async () => {
      await call({ op: "rate", ratings });
      if (isLast) {
        byId("suggestions").replaceChildren(html("p", { role: "status" }, "Thank you. Your ratings are saved."));
        byId("command").focus();
      }
    }),
  );
}

byId("speak").onsubmit = (event) => {
  event.preventDefault();
  const { value } = byId("command");
  if (value.trim() !== "") {
    typed.at = typed.lines.push(value);
    byId("command").value = "";
    say(value);
  }
};

byId("command").onkeydown = (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (step !== undefined) {
    event.preventDefault();
    typed.at = Math.max(0, Math.min(typed.lines.length, typed.at + step));
    byId("command").value = typed.lines[typed.at] ?? "";
  }
};

byId("undo").onclick = () => say("undo");
byId("next").onclick = () => perform({ op: "next" });
byId("again").onclick = () => byId("welcome").showModal();

byId("author").onclick = () => {
  byId("author").ariaPressed = String(!byId("insight").toggleAttribute("hidden"));
  inTurn(refreshInsight);
};

byId("save").onclick = () =>
  inTurn(async () => {
    const href = URL.createObjectURL(new Blob([(await call({ op: "plan" })).plan]));
    html("a", { href, download: `${shown.state.world}.plan` }).click();
    URL.revokeObjectURL(href);
  });

byId("welcome").onsubmit = ({ target }) => {
  const [experience, times] = ["experience", "times"].map((name) => Number(target.elements[name].value));
  perform({ op: "start", profile: { experience, times_played: times } });
};
byId("welcome").onclose = () => byId("command").focus();

inTurn(async () => {
  ({ places } = await call({ op: "map" }));
  await refresh();
  const { is_playtest, can_undo, next, is_real_time } = shown.state;
  if (!is_playtest && !can_undo && next === null) {
    byId("welcome").showModal();
  }
  if (is_real_time) {
    setInterval(() => inTurn(refresh), POLL_MILLISECONDS);
  }
});
