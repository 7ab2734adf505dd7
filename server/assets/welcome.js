// The questions before a game.

import { byId } from "./dom.js";

/**
 * `choices` has what the player may do, by the value of its button: each is given the answers.
 * Escape and Cancel do nothing, and leave the game as it is.
 */
export function welcome(note, choices) {
  const dialog = byId("welcome");
  const form = dialog.querySelector("form");
  Object.assign(byId("welcome-note"), { textContent: note, hidden: note === "" });
  for (const button of form.querySelectorAll("button:not([value=cancel])")) {
    button.hidden = choices[button.value] === undefined;
  }
  // Enter in a field presses the first button, even one that is hidden.
  form.onsubmit = ({ submitter }) => {
    const [experience, times] = ["experience", "times"].map((name) => Number(form.elements[name].value));
    (choices[submitter.value] ?? choices.record)?.({ experience, times_played: times });
  };
  form.querySelector("[value=cancel]").onclick = () => dialog.close();
  dialog.onclose = () => byId("command").focus();
  dialog.showModal();
  form.querySelector(".primary:not([hidden])").focus();
}
