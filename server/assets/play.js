// The page: what it shows of a game, and what its controls do.

import { byId, html, keepingScroll } from "./dom.js";
import { Refusal, call, inTurn, pin, report } from "./game.js";
import { drawMap } from "./map.js";
import { drawInsight } from "./pictures.js";
import { askForRatings } from "./ratings.js";
import { viewport } from "./viewport.js";
import { welcome } from "./welcome.js";

const POLL_MILLISECONDS = 400;
const MAX_SUGGESTIONS = 30;

const map = byId("map");
const mapView = viewport(map, "The map", () => map.viewBox.baseVal.width);
byId("surroundings").prepend(mapView.element);

let places = [];
let shown = { events: [], state: undefined };
/** Ratings that were given while the server was away. */
let unsent;
const typed = { lines: [], at: 0 };

function button(text, action, attributes = {}) {
  return Object.assign(html("button", attributes, text), { onclick: action });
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
  const options = state.offers.length === 1 ? [["yes", "yes"]] : state.offers.map((text, at) => [`${at + 1}. ${text}`, String(at + 1)]);
  const answers = options.length === 0 ? [] : [...options, ["no", "no"]];
  const isOver = ["won", "lost"].includes(state.outcome);
  // There is one for each thing carried, and they would crowd out the rest.
  const isDrop = (text) => /^(drop|put down) /.test(text);
  const moves = state.moves.map((move) => move.text).sort((left, right) => isDrop(left) - isDrop(right));
  const commands = isOver ? [] : [...moves.slice(0, MAX_SUGGESTIONS), "wait"];
  const canRate = state.is_playtest && state.outcome !== "playing";
  const buttons = [
    ...(canRate ? [button("Rate this story", rate, { class: "primary" })] : []),
    ...answers.map(([text, answer]) => button(text, () => say(answer), { class: "primary" })),
    ...commands.map((text) => button(text, () => say(text))),
  ];
  const row = byId("suggestions");
  const labels = (all) => JSON.stringify([...all].map((it) => it.textContent));
  if (labels(buttons) === labels(row.children)) {
    return;
  }
  const focused = row.querySelector(":focus")?.textContent;
  row.replaceChildren(...buttons);
  if (focused !== undefined) {
    // The button that had the keyboard's focus has just been replaced.
    (buttons.find((it) => it.textContent === focused) ?? byId("command")).focus({ preventScroll: true });
  }
}

function showMap(state) {
  drawMap(map, places, state);
  mapView.element.hidden = places.length === 0;
  if (shown.state === undefined) {
    mapView.begin();
  }
  const here = map.querySelector(".here");
  if (here && state.here !== shown.state?.here) {
    mapView.centreOn(here);
  }
}

async function refresh() {
  const { events, state } = await call({ op: "log" });
  pin(state.game);
  document.title = byId("title").textContent = state.world.replaceAll("-", " ");
  document.body.dataset.outcome = state.outcome;
  byId("aim").textContent = state.aim;
  byId("carried").textContent = state.inventory;
  byId("undo").disabled = !state.can_undo;
  byId("next").hidden = state.next === null;
  byId("unrecorded").hidden = state.is_playtest;
  Object.assign(byId("pause"), { hidden: !state.is_real_time, ariaPressed: String(state.is_paused) });
  keepingScroll(byId("log"), () => {
    showLog(events);
    showSuggestions(state);
  });
  showMap(state);
  shown = { events, state };
  await refreshInsight();
}

async function refreshInsight() {
  if (!byId("insight").hidden) {
    drawInsight(await call({ op: "insight" }));
  }
}

/** For the game and the turn that the player is looking at, and no other. */
function perform(request) {
  return inTurn(async () => {
    report();
    const { state } = await call({ turn: shown.state.turn, ...request }).catch(async (error) => {
      if (request.op === "say" && byId("command").value === "") {
        byId("command").value = request.text;
      }
      await refresh();
      throw error;
    });
    pin(state.game);
    await refresh();
    byId("log").scrollTop = byId("log").scrollHeight;
  });
}

function say(text) {
  perform({ op: "say", text });
  // On a touch screen, that would raise the keyboard.
  if (!matchMedia("(pointer: coarse)").matches) {
    byId("command").focus();
  }
}

async function sendRatings() {
  if (unsent !== undefined) {
    await call(unsent).catch((error) => {
      if (error instanceof Refusal) unsent = undefined;
      throw error;
    });
    unsent = undefined;
  }
}

function rate() {
  const { game } = shown.state;
  askForRatings(shown.state, (ratings, isLast) =>
    inTurn(async () => {
      unsent = { op: "rate", game, ratings };
      await sendRatings();
      await refresh();
      if (isLast) {
        byId("suggestions").append(html("p", { role: "status" }, "Thank you. Your ratings are saved."));
        byId("command").focus();
      }
    }),
  );
}

function offerGames(note) {
  const { unfinished, game } = shown.state;
  const resume = () => perform({ op: "state", game: unfinished, turn: undefined });
  welcome(note, {
    begin: (profile) => perform({ op: "start", profile, turn: undefined }),
    resume: unfinished !== null && unfinished !== game ? resume : undefined,
  });
}

/** The game of the address, or else the server's present one. */
async function open() {
  ({ places } = await call({ op: "map", game: undefined }));
  let note = "";
  await refresh().catch(async (error) => {
    if (!(error instanceof Refusal)) throw error;
    note = error.message;
    pin(undefined);
    await refresh();
  });
  byId("log").scrollTop = byId("log").scrollHeight;
  const { is_playtest, version, next } = shown.state;
  if (note !== "" || (!is_playtest && version === 0 && next === null)) {
    offerGames(note);
  }
}

/** Another tab, or the manager in real time, may have moved. Asking is also what keeps real time going. */
async function poll() {
  if (document.hidden || byId("welcome").open) {
    return;
  }
  const answer = await call({ op: "state" }).catch((error) => (error instanceof Refusal ? {} : Promise.reject(error)));
  await sendRatings();
  const trouble = byId("trouble");
  // After a restart, the world may be another.
  if (answer.state === undefined || shown.state === undefined || (!trouble.hidden && trouble.dataset.kind === "")) {
    report();
    await open();
  } else if (JSON.stringify(answer.state) !== JSON.stringify(shown.state)) {
    await refresh();
  }
}

function keepPolling() {
  inTurn(poll).then(() => setTimeout(keepPolling, POLL_MILLISECONDS));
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
byId("pause").onclick = () => perform({ op: "pause", is_paused: !shown.state.is_paused });
byId("again").onclick = () => offerGames("");
byId("record").onclick = () => welcome("", { record: (profile) => perform({ op: "record", profile }) });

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

inTurn(open).then(keepPolling);
