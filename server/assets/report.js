// The report, made from the data in its page.

import { byId, html, svg } from "./dom.js";
import { carriedIn, drawMap } from "./map.js";
import { viewport } from "./viewport.js";

const report = JSON.parse(byId("data").textContent);

const GOALS = {
  reachable: ["good", "Yes", "The story can be finished."],
  unreachable: ["bad", "No", "The story cannot be finished."],
  unknown: ["open", "Not settled", "It is not known whether the story can be finished."],
};
const DEAD_ENDS = {
  none: ["good", "Safe", "A player can never get stuck."],
  avoidable: ["open", "At risk", "A player can get stuck, unless the game's characters prevent it, which they can."],
  forced: ["bad", "Stuck", "A player can get stuck, whatever the game's characters do."],
  stalled: ["bad", "Stuck", "A player can get stuck, unless the game's characters keep the story from ever ending."],
  reachable: ["bad", "Stuck", "A player can get stuck."],
  unknown: ["open", "Not settled", "It is not known whether a player can get stuck."],
};
const ENDINGS = { reachable: ["good", "Can be reached"], unreachable: ["bad", "Never reached"], unknown: ["open", "Not settled"] };
const TESTS = { yes: ["good", "Passes"], no: ["bad", "Fails"], unknown: ["open", "Not settled"] };
const KEY = "After each of these moves the game goes on, but can never be won. The manager is whatever runs the game's other characters. It can prevent a dead-end, and is not known to be able to prevent a softlock.";

const badge = (kind, text) => html("span", { class: `badge ${kind}` }, text);
const prose = (text) => text.split("`").map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));
const faint = (text) => html("p", { class: "faint" }, text);
const section = (title, ...parts) => (parts.length > 0 ? [html("h2", {}, title), ...parts] : []);

function stepper(scenes, ending) {
  const last = scenes.length - 1;
  const slider = html("input", { type: "range", min: 0, max: last, value: 0, "aria-label": "Move" });
  const [back, next] = ["Back", "Next"].map((text) => html("button", {}, text));
  const told = html("p", { class: "scene", "aria-live": "polite" });
  const carried = faint("");
  const map = svg("svg", { class: "map", role: "img", "aria-label": "A map of the world" });
  const view = viewport(map, "The map", () => map.viewBox.baseVal.width);
  view.element.hidden = report.places.length === 0;

  const show = (position) => {
    slider.value = position;
    const scene = scenes[slider.valueAsNumber];
    const place = scene.move ? `Move ${scene.number} of ${scenes[last].number}: ${scene.move}` : "";
    const isLast = slider.valueAsNumber === last;
    told.replaceChildren(scene.text ?? "The story begins.", isLast ? html("strong", {}, ` ${ending}`) : "", html("small", {}, place));
    carried.textContent = [carriedIn(scene), ...scene.counters].join(" · ");
    drawMap(map, report.places, scene);
    const here = map.querySelector(".here");
    if (here) view.centreOn(here);
  };
  slider.oninput = () => show(slider.valueAsNumber);
  back.onclick = () => show(slider.valueAsNumber - 1);
  next.onclick = () => show(slider.valueAsNumber + 1);
  return {
    parts: [html("div", { class: "controls" }, back, next, slider), told, carried, view.element],
    begin() {
      drawMap(map, report.places, scenes[0]);
      view.begin();
      show(0);
    },
  };
}

// It is drawn only once it is opened, since a report may have dozens.
function story(scenes, title, ending = "") {
  if (!scenes?.length) return [];
  const details = html("details", { class: "story" }, html("summary", {}, title));
  const draw = () => {
    const { parts, begin } = stepper(scenes, ending);
    details.append(...parts);
    begin();
  };
  details.addEventListener("toggle", draw, { once: true });
  return [details];
}

function verdicts() {
  const verdict = ([kind, word, sentence]) => html("p", {}, badge(kind, word), sentence);
  return html(
    "article",
    {},
    verdict(GOALS[report.goal]),
    ...story(report.plan, "Step through one way to win", "The story is won."),
    verdict(DEAD_ENDS[report.dead_ends]),
    faint(report.is_settled ? "All of this is proved." : "What is reported is proved, but not everything was settled, so there may be more."),
  );
}

function ending({ name, wins, verdict, story: scenes }) {
  const heading = html("h3", {}, badge(...ENDINGS[verdict]), `${name} (${wins ? "a win" : "a loss"})`);
  return html("article", {}, heading, ...story(scenes, "Step through one way there", "The story ends."));
}

function test({ name, verdict, message, story: scenes }) {
  const heading = html("h3", {}, badge(...TESTS[verdict]), name);
  return html("article", {}, heading, html("p", {}, ...prose(message)), ...story(scenes, "Step through it"));
}

function repair({ title, remarks, patch }) {
  const change = html("details", {}, html("summary", {}, "The change to the files"), html("pre", {}, patch));
  return html("li", {}, ...prose(`${title}.`), html("p", { class: "faint" }, ...prose(remarks)), change);
}

function finding({ rule, level, is_known, is_dead_end, place, message, why, notes, story: scenes, repairs }) {
  const list = (title, items) => (items.length > 0 ? [html("h4", {}, title), html("ul", {}, ...items)] : []);
  const lines = (texts) => texts.map((text) => html("li", {}, ...prose(text)));
  const fatal = is_dead_end ? scenes?.at(-1)?.text : undefined;
  const hasNoRepair = is_dead_end && repairs?.length === 0;
  return html(
    "article",
    { class: "finding" },
    html("h3", {}, badge(level === "error" ? "bad" : "open", rule), ...prose(fatal ?? message)),
    fatal ? html("p", {}, ...prose(message)) : "",
    faint(is_known ? `${place}, accepted in the baseline` : place),
    ...story(scenes, "Step through how it happens", is_dead_end ? "Now the story cannot be won." : ""),
    ...list("Why", lines(why)),
    ...list("Details", lines(notes)),
    ...list("Repairs", (repairs ?? []).map(repair)),
    hasNoRepair ? faint("No repair was found that could be verified.") : "",
  );
}

function puzzles({ svg: drawing, claims, trouble }) {
  if (trouble) return [faint(`There is no chart: ${trouble}.`)];
  // As an image, the drawing can run nothing.
  const source = `data:image/svg+xml,${encodeURIComponent(drawing)}`;
  const image = html("img", { src: source, alt: "The puzzle dependency chart. Its arrows are listed below.", draggable: false });
  const view = viewport(image, "The chart", () => image.naturalWidth);
  image.onload = view.begin;
  return [
    html("p", {}, "An arrow leads from something that must happen first to something that waits for it. Each is proved. Every win needs a blue box, and only the endings that it names need an orange one. No win is known to need a white one."),
    html("div", { class: "puzzles" }, view.element),
    html("details", {}, html("summary", {}, "The arrows, as claims to pin with tests"), html("pre", {}, claims.join("\n"))),
  ];
}

const deadEnds = report.findings.filter((it) => it.is_dead_end);
const title = report.name.replace(/[-_]/g, " ");
document.title = `${title}: a report by aem`;
byId("report").replaceChildren(
  html("h1", {}, title),
  faint(report.totals),
  verdicts(),
  ...section("Endings", ...report.endings.map(ending)),
  ...section("Tests", ...report.tests.map(test)),
  ...section("Where a player gets stuck", ...(deadEnds.length > 0 ? [faint(KEY)] : []), ...deadEnds.map(finding)),
  ...section("Other findings", ...report.findings.filter((it) => !it.is_dead_end).map(finding)),
  ...section("What must come before what", ...puzzles(report.chart)),
);
