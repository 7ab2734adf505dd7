// Finds the moves that a hand can make by what they name, since every domain has its own words for them.

import type { Move, State } from "aem-runtime";

/** The move that names only the player, this thing and this place: to take it from there, or put it there. */
export function handMove(state: State, thing: string, place: string | undefined): Move | undefined {
  return state.moves.find(({ move }) => {
    const named = move.slice(1, -1).split(" ").slice(1).filter((name) => name !== state.player);
    return named.length === 2 && named.includes(thing) && named.some((name) => name === place);
  });
}

/** What a click on a thing or a room does. */
export function moveOn(state: State, name: string): Move | undefined {
  const clicked = state.things.find((thing) => thing.name === name);
  if (clicked) return clicked.is_character ? undefined : handMove(state, name, clicked.at);
  const held = state.things.find((thing) => thing.with === state.player);
  return held && handMove(state, held.name, name);
}
