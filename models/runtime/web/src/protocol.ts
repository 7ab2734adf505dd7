// The requests and responses of docs/protocol.md.

/** A move, a fact or a fluent, as PDDL writes it: `(take wren rope shop)`. */
export type Written = string;

export interface Line {
  voice: "typed" | "player" | "manager" | "intervention" | "narrator" | "end";
  text: string;
  move?: Written;
  /** The character that it is about. */
  who?: string;
}

export interface Move {
  move: Written;
  /** What a player could type for it. */
  text: string;
}

/** It is `at` a place, `with` a character, or `in` an open container. */
export interface Thing {
  name: string;
  label: string;
  is_character: boolean;
  at?: string;
  with?: string;
  in?: string;
}

export interface Way {
  from: string;
  to: string;
  is_open: boolean;
}

/** In lengths of one way. */
export interface Place {
  name: string;
  label: string;
  x: number;
  y: number;
}

export interface Profile {
  experience: number;
  times_played: number;
}

/** Both from 1 to 5. */
export interface Rating {
  rating: number;
  confidence: number;
}

export interface Ratings {
  overall: Rating | null;
  plot_points: Record<string, Rating>;
  interventions: Record<string, Rating>;
}

export interface State {
  world: string;
  game: string;
  turn: number;
  version: number;
  aim: string;
  manager: string;
  outcome: "playing" | "won" | "lost" | "dead-end";
  /** False where the game has left the states that play is known to bring about. */
  proofs_hold: boolean;
  facts: Written[];
  moves: Move[];
  player: string | null;
  here: string | null;
  things: Thing[];
  marks: { label: string; at: string }[];
  ways: Way[];
  plot_points: { name: string; text: string }[];
  interventions: { name: string; text: string }[];
  next: Written | null;
  can_undo: boolean;
  is_playtest: boolean;
  is_real_time: boolean;
  is_paused: boolean;
  inventory: string;
  /** What the last answer offered to do. To accept one, say its number, from 1. */
  offers: string[];
  ratings: Ratings | null;
  unfinished: string | null;
}

export interface Moment {
  what: string | null;
  by: "player" | "manager" | "game" | null;
  value: number;
  reason: string | null;
  is_fatal: boolean;
}

/** Plain JSON, to keep as it is. */
export interface SavedGame {
  aem_save: number;
  world: string;
  manager: string;
  seed: number;
  steps: unknown[];
}

export interface Turn {
  events: Line[];
  act: "command" | "question" | "greeting" | "opinion" | null;
  state: State;
}

/** For each `op`, what it takes and what it gives. */
export interface Operations {
  start: [{ seed?: number; profile?: Profile }, Turn];
  record: [{ profile: Profile }, Turn];
  act: [{ move: Written | null }, Turn];
  reply: [object, Turn];
  say: [{ text: string }, Turn];
  undo: [object, Turn];
  next: [object, Turn];
  pause: [{ is_paused: boolean }, Turn];
  set: [{ facts?: Record<Written, boolean>; values?: Record<Written, number> }, Turn];
  restore: [{ save: SavedGame }, Turn];
  save: [object, { save: SavedGame }];
  foresee: [{ move: Written }, { unwinnable: "yes" | "no" | "unknown" }];
  state: [object, { state: State }];
  log: [object, { events: Line[]; state: State }];
  moves: [object, { moves: Move[] }];
  map: [object, { places: Place[] }];
  insight: [object, { exact: boolean; moments: Moment[] }];
  plan: [object, { plan: string }];
  rate: [{ ratings: Partial<Ratings> }, { saved: string | null }];
}

export type Op = keyof Operations;
export type Request<O extends Op> = { op: O; game?: string; turn?: number } & Operations[O][0];
export type Response<O extends Op> = Operations[O][1];
