// Loads the story, and connects the page, the mouse and the microphone to it.

import { type Move, type Place, type State, Story } from "aem-runtime";
import { WebGLRenderer } from "three";

import { listen } from "./microphone";
import { moveOn } from "./moves";
import { page, setStatus } from "./page";
import { Show } from "./show";
import { View } from "./view";

const query = new URLSearchParams(location.search);
const speed = Number(query.get("speed")) > 0 ? Number(query.get("speed")) : 1;

function nextSeed(): number {
  const asked = query.get("seed") ?? "";
  return /^\d{1,9}$/.test(asked) ? Number(asked) : Math.floor(Math.random() * 1e9);
}

async function openStory(): Promise<Story> {
  const [module, response] = await Promise.all([WebAssembly.compileStreaming(fetch("aem.wasm")), fetch(document.body.dataset.story ?? "")]);
  if (!response.ok) throw new Error(`${response.url} is missing.`);
  return Story.open(module, await response.arrayBuffer());
}

function openView(places: Place[], state: State): View | undefined {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl2", { antialias: true });
  page.noWebgl.hidden = context !== null;
  return context ? new View(page.view, new WebGLRenderer({ canvas, context, alpha: true }), places, state, speed) : undefined;
}

function connectMouse(show: Show, view: View): void {
  const moveAt = (event: MouseEvent): Move | undefined => view.point(event).flatMap((name) => moveOn(show.state, name) ?? [])[0];
  page.view.onpointermove = (event): void => {
    page.view.style.cursor = moveAt(event) ? "pointer" : "";
  };
  page.view.onclick = (event): void => {
    const move = moveAt(event);
    if (move) show.act(move);
  };
}

function connectMicrophone(show: Show): void {
  let recording = new AbortController();
  page.microphone.onclick = async (): Promise<void> => {
    recording.abort();
    if (show.isListening) return;
    recording = new AbortController();
    show.isListening = true;
    page.microphone.ariaPressed = "true";
    try {
      show.say(await listen(recording.signal, setStatus));
      setStatus("");
    } catch (error) {
      setStatus(error instanceof Error ? error.message : String(error));
    }
    show.isListening = false;
    page.microphone.ariaPressed = "false";
  };
}

async function main(): Promise<void> {
  const story = await openStory();
  const { places } = story.request({ op: "map" });
  const { state } = story.request({ op: "start" });
  const view = openView(places, state);
  const show = new Show(story, places, state, view);
  if (view) connectMouse(show, view);
  connectMicrophone(show);
  page.pause.onclick = (): void => { show.togglePause(); };
  page.again.onclick = (): void => {
    show.start(nextSeed());
    page.pause.focus();
  };
  page.advice.onsubmit = (event): void => {
    event.preventDefault();
    if (page.words.value.trim()) show.say(page.words.value.trim());
    page.words.value = "";
  };
  show.start(nextSeed());
  const tick = (): void => { setTimeout(tick, show.beat() / speed); };
  tick();
}

main().catch((error: unknown) => {
  page.aim.textContent = `The story could not be loaded. ${String(error)}`;
});
