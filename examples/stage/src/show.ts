// One performance: sends the story its requests, and plays the answers a beat at a time.

import type { Line, Move, Place, State, Story, Turn } from "aem-runtime";

import { moveOn } from "./moves";
import { type Choice, offer, page, write } from "./page";
import type { View } from "./view";

const WALK_MS = 1700;
const EMPTY_ROUND_MS = 300;
const MS_PER_LETTER = 35;

export class Show {
  /** While the spectator speaks, the characters wait. */
  isListening = false;
  private isPaused = true;
  private captions: Line[] = [];
  private verdict = "";

  constructor(private readonly story: Story, private readonly places: Place[], public state: State, private readonly view?: View) {}

  start(seed: number): void {
    this.state = this.story.request({ op: "start", seed }).state;
    this.captions = [];
    page.aim.textContent = this.state.aim;
    page.script.replaceChildren();
    page.ending.hidden = true;
    page.pause.disabled = page.controls.disabled = false;
    this.view?.show(this.state, true);
    this.view?.tell(undefined);
    this.view?.follow(undefined);
    offer(this.choices());
  }

  togglePause(): void {
    this.isPaused = !this.isPaused;
    page.pause.textContent = this.isPaused ? "Play" : "Pause";
    this.view?.follow(undefined);
  }

  say(text: string): void {
    write({ voice: "typed", text: `“${text}”` });
    this.play(this.story.request({ op: "say", text }));
  }

  act({ move }: Move): void {
    this.play(this.story.request({ op: "act", move }));
    this.view?.follow(undefined);
  }

  /** Shows the next caption, or else plays the next round. Returns how many milliseconds to leave for it. */
  beat(): number {
    const isOver = this.state.outcome !== "playing";
    if (!isOver && (this.isPaused || this.isListening || this.state.offers.length > 0)) return EMPTY_ROUND_MS;
    const caption = this.captions.shift();
    this.view?.tell(caption);
    if (caption) {
      this.view?.follow(caption.who);
      return 900 + MS_PER_LETTER * caption.text.length;
    }
    if (isOver) {
      this.end();
      return EMPTY_ROUND_MS;
    }
    const walker = this.play(this.story.request({ op: "reply" }));
    if (walker) this.view?.follow(walker);
    return walker ? WALK_MS : EMPTY_ROUND_MS;
  }

  /** Returns the first character who changed rooms. A walk can be seen, so it gets no caption. */
  private play({ events, state }: Turn): string | undefined {
    const before = new Map(this.state.things.map((thing) => [thing.name, thing.at]));
    const walkers = state.things.filter((thing) => thing.at !== before.get(thing.name)).map((thing) => thing.name);
    let firstWalker: string | undefined;
    this.captions = [];
    for (const line of events) {
      if (line.voice === "end") this.verdict = line.text;
      else write(line);
      if (line.who && walkers.includes(line.who)) firstWalker ??= line.who;
      else if (line.who && line.voice !== "player") this.captions.push(line);
    }
    this.state = state;
    this.view?.show(state, false);
    offer(this.choices());
    return firstWalker;
  }

  /** The answers to a "Did you mean", or else all that the mouse can do, for the keyboard. */
  private choices(): Choice[] {
    const { offers, things } = this.state;
    if (offers.length > 0) {
      const answers = offers.map((text, index) => ({ text: offers.length === 1 ? "yes" : text, said: String(index + 1) }));
      return [...answers, { text: "no", said: "no" }].map(({ text, said }) => ({ text, choose: () => { this.say(said); } }));
    }
    const moves = [...things, ...this.places].flatMap(({ name }) => moveOn(this.state, name) ?? []);
    return moves.map((move) => ({ text: move.text, choose: () => { this.act(move); } }));
  }

  private end(): void {
    if (!page.ending.hidden) return;
    page.verdict.textContent = this.verdict;
    page.ending.hidden = false;
    page.pause.disabled = page.controls.disabled = true;
    page.again.focus();
  }
}
