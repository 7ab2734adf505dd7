// The questions after a game.

import { byId, html } from "./dom.js";

const CONFIDENCES = ["Just guessing", "Not very sure", "Fairly sure", "Sure", "Certain"];

function question({ text, given }, index) {
  const radio = (value) => html("input", { type: "radio", name: `rating${index}`, value, ...(value === given?.rating && { checked: "" }) });
  const score = (value) => html("label", {}, radio(value), ` ${value}`);
  const option = (label, at) => html("option", { value: at + 1, ...(at + 1 === (given?.confidence ?? 4) && { selected: "" }) }, label);
  const confidence = html("select", { name: `confidence${index}`, "aria-label": "How sure are you?" }, ...CONFIDENCES.map(option));
  return html("fieldset", {}, html("legend", {}, text), ...[1, 2, 3, 4, 5].map(score), confidence);
}

/** Calls `send` after every answer, so that a closed tab loses none, and says when it is the last. */
export function askForRatings(state, send) {
  const ofGroup = (group) => state[group].map((item) => ({ ...item, group, given: state.ratings[group][item.name] }));
  const items = [{ text: "The story as a whole", given: state.ratings.overall }, ...ofGroup("plot_points"), ...ofGroup("interventions")];
  const form = byId("feedback").querySelector("form");
  const gather = () => {
    const answers = new FormData(form);
    const ratings = { overall: null, plot_points: Object.create(null), interventions: Object.create(null) };
    items.forEach(({ name, group }, index) => {
      const [rating, confidence] = ["rating", "confidence"].map((field) => Number(answers.get(field + index)));
      if (rating > 0) {
        (group ? ratings[group] : ratings)[name ?? "overall"] = { rating, confidence };
      }
    });
    return ratings;
  };
  byId("questions").replaceChildren(...items.map(question));
  form.onchange = () => send(gather(), false);
  form.onsubmit = () => send(gather(), true);
  byId("feedback").showModal();
}
