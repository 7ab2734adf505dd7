// The author's chart.

import { byId, html, keepingScroll, svg } from "./dom.js";

export function drawInsight({ exact, moments }) {
  byId("insight-title").textContent = `How a simulated player would fare after each move: 100 always wins, -100 always loses (${exact ? "exact" : "sampled"})`;
  const most = Math.max(100, ...moments.map((moment) => Math.abs(moment.value)));
  // Drawn at the size at which it is shown, so that its labels are never shrunk.
  const width = byId("chart").clientWidth;
  const x = (index) => 44 + (index * (width - 60)) / Math.max(moments.length - 1, 8);
  const y = (value) => 60 - (50 * value) / most;
  const level = (value) => [
    svg("line", { x1: 38, x2: width - 8, y1: y(value), y2: y(value) }),
    svg("text", { x: 32, y: y(value) + 4 }, value.toFixed(0)),
  ];
  const kind = (moment) => (moment.is_fatal ? "fatal" : (moment.by ?? ""));
  const dot = (moment, index) => svg("circle", { cx: x(index), cy: y(moment.value), r: moment.is_fatal ? 6 : 3.5, class: kind(moment) });
  const points = moments.map((moment, index) => `${x(index)},${y(moment.value)}`).join(" ");
  byId("chart").replaceChildren(...[most, 0, -most].flatMap(level), svg("polyline", { points }), ...moments.map(dot));

  const item = (moment) => {
    const remark = moment.is_fatal ? "The story became impossible here." : (moment.reason ?? "");
    return html("li", { class: kind(moment) }, `${moment.what}: ${moment.value.toFixed(1)}`, html("small", {}, remark));
  };
  const list = byId("moments");
  keepingScroll(list, () => list.replaceChildren(...moments.slice(1).map(item)));
}
