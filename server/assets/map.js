// The map.

import { svg } from "./dom.js";

const WAY = { x: 185, y: 160 };
const BOX = { width: 128, title: 34, line: 18 };
const MAX_LINES = 4;
const MAX_LETTERS = 16;

const shortened = (text) => (text.length > MAX_LETTERS ? `${text.slice(0, MAX_LETTERS - 1)}…` : text);

function contents(place, state) {
  const here = (item) => item.at === place.name;
  const things = state.things.filter(here).sort((a, b) => b.is_character - a.is_character);
  const lines = [
    ...(state.here === place.name ? [["you", "You"]] : []),
    ...things.map((thing) => [thing.is_character ? "character" : "thing", thing.label]),
    ...state.marks.filter(here).map((mark) => ["mark", mark.label]),
  ];
  const hidden = lines.length - MAX_LINES + 1;
  return hidden > 1 ? [...lines.slice(0, MAX_LINES - 1), ["thing", `and ${hidden} more`]] : lines;
}

function box(place, state) {
  const lines = contents(place, state);
  const height = BOX.title + BOX.line * lines.length;
  const where = `translate(${place.x * WAY.x} ${place.y * WAY.y - height / 2})`;
  return svg(
    "g",
    { transform: where, class: state.here === place.name ? "here" : "" },
    svg("title", {}, place.label),
    svg("rect", { x: -BOX.width / 2, width: BOX.width, height, rx: 10 }),
    svg("text", { y: 23, class: "place" }, shortened(place.label)),
    ...lines.map(([kind, text], row) => svg("text", { y: 42 + BOX.line * row, class: kind }, shortened(text))),
  );
}

export function drawMap(map, places, state) {
  const named = new Map(places.map((place) => [place.name, place]));
  const isOpen = (from, to) => state.ways.some((way) => way.from === from && way.to === to && way.is_open);
  const line = ({ from, to, is_open }) => {
    const [start, end] = [named.get(from), named.get(to)];
    const ends = { x1: start.x * WAY.x, y1: start.y * WAY.y, x2: end.x * WAY.x, y2: end.y * WAY.y };
    const isDrawnByReverse = isOpen(to, from) || (from > to && state.ways.some((it) => it.from === to && it.to === from));
    return is_open || !isDrawnByReverse ? [svg("line", { ...ends, class: is_open ? "" : "shut" }, svg("title", {}, is_open ? "An open way" : "A way that is not open now"))] : [];
  };
  map.toggleAttribute("hidden", places.length === 0);
  if (places.length > 0) {
    const span = (axis, margin) => {
      const all = places.map((place) => place[axis] * WAY[axis]);
      return [Math.min(...all) - margin, Math.max(...all) - Math.min(...all) + 2 * margin];
    };
    const [[left, width], [top, height]] = [span("x", 72), span("y", 60)];
    map.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    map.replaceChildren(...state.ways.flatMap(line), ...places.map((place) => box(place, state)));
  }
}

export function carriedIn(state) {
  const carried = state.things.filter((thing) => thing.with === state.player).map((thing) => thing.label);
  return `You carry: ${carried.join(", ") || "nothing"}`;
}
