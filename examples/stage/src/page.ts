// The page around the 3D view. All text goes in as text, never as markup.

import type { Line } from "aem-runtime";

function find<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`The page has no #${id}.`);
  return element;
}

export const page = {
  advice: find("advice", HTMLFormElement),
  again: find("again", HTMLButtonElement),
  aim: find("aim", HTMLElement),
  choices: find("choices", HTMLElement),
  controls: find("controls", HTMLFieldSetElement),
  ending: find("ending", HTMLElement),
  microphone: find("microphone", HTMLButtonElement),
  noWebgl: find("no-webgl", HTMLElement),
  pause: find("pause", HTMLButtonElement),
  script: find("script", HTMLElement),
  status: find("status", HTMLElement),
  verdict: find("verdict", HTMLElement),
  view: find("view", HTMLElement),
  words: find("words", HTMLInputElement),
};

function showLastLine(): void {
  page.script.scrollTop = page.script.scrollHeight;
}

new ResizeObserver(showLastLine).observe(page.script);

export function write(line: Line): void {
  page.script.append(Object.assign(document.createElement("p"), { className: line.voice, textContent: line.text }));
  showLastLine();
}

export function setStatus(text: string): void {
  page.status.textContent = text;
}

export interface Choice {
  text: string;
  choose: () => void;
}

export function offer(choices: Choice[]): void {
  // Buttons that would not change are kept, so that a round does not take the keyboard's place away.
  if (choices.map(({ text }) => text).join("") === page.choices.textContent) return;
  const hadFocus = page.choices.contains(document.activeElement);
  const buttons = choices.map(({ text, choose }) => Object.assign(document.createElement("button"), { textContent: text, onclick: choose }));
  page.choices.replaceChildren(...buttons);
  if (hadFocus) (buttons[0] ?? page.words).focus();
}
