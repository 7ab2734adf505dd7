// The characters and things. Each state says where they belong, and each frame takes them nearer to it.

import type { State, Thing } from "aem-runtime";
import { Group, type Object3D, TorusGeometry, Vector3 } from "three";

import { handMove } from "./moves";
import { label, parcel, person, solid } from "./shapes";

const UP = new Vector3(0, 1, 0);
const IN_ARMS = new Vector3(0, 0.55, 0.65);
const UNITS_PER_SECOND = 5;

class Figure extends Group {
  readonly body: Group;
  readonly halo = solid(new TorusGeometry(0.68, 0.07, 6, 28).rotateX(Math.PI / 2), "#ffc93c", 0, 0.08);
  room?: Vector3;
  path: Vector3[] = [];

  constructor(thing: Thing, readonly index: number) {
    super();
    this.name = thing.name;
    this.body = thing.is_character ? person(index) : parcel(index);
    const name = thing.is_character ? label(thing.label, "label character", 2.25) : label(thing.label, "label thing", 0);
    this.add(this.body, this.halo, name);
  }

  walk(seconds: number): void {
    // One who is rooms behind the story hurries.
    let stride = seconds * UNITS_PER_SECOND * Math.max(1, this.path.length / 3);
    for (const next of [...this.path]) {
      const way = next.clone().sub(this.position);
      this.rotation.y = Math.atan2(way.x, way.z);
      this.position.add(way.clone().clampLength(0, stride));
      stride -= way.length();
      if (stride < 0) break;
      this.path.shift();
    }
    this.body.rotation.z = this.path.length > 0 ? 0.1 * Math.sin(performance.now() / 70) : 0;
    // At rest it turns halfway between the audience and the middle of the room.
    if (this.path.length === 0 && this.room) this.rotation.y = Math.atan2(this.room.x - this.position.x, 1.5);
  }
}

export class Figures extends Group {
  /** Holds what the spectator has taken. */
  readonly hand = new Group();
  private readonly named = new Map<string, Figure>();

  constructor(private readonly centres: Map<string, Vector3>) {
    super();
    this.add(this.hand);
  }

  show(state: State, isNewGame: boolean): void {
    for (const figure of this.named.values()) figure.visible = false;
    for (const thing of state.things) {
      const figure = this.figureOf(thing);
      const holder = state.things.find((other) => other.name === thing.with);
      const room = this.centres.get(thing.at ?? "");
      figure.halo.visible = !thing.is_character && handMove(state, thing.name, thing.at) !== undefined;
      if (holder) this.put(figure, this.figureOf(holder), IN_ARMS);
      else if (thing.with === state.player) this.put(figure, this.hand, UP);
      else if (room) this.stand(figure, room, thing.is_character, isNewGame);
    }
  }

  /** Returns whether anyone moved. */
  advance(seconds: number): boolean {
    const walkers = [...this.named.values()].filter((figure) => figure.path.length > 0);
    for (const figure of walkers) figure.walk(seconds);
    return walkers.length > 0;
  }

  private figureOf(thing: Thing): Figure {
    const figure = this.named.get(thing.name) ?? new Figure(thing, this.named.size);
    this.named.set(thing.name, figure);
    return figure;
  }

  private put(figure: Figure, parent: Object3D, position: Vector3): void {
    parent.add(figure);
    figure.position.copy(position);
    figure.path = [];
    figure.visible = true;
  }

  /** Each has its own spot, the same in every room, so that nobody shuffles aside for a newcomer. */
  private stand(figure: Figure, room: Vector3, isCharacter: boolean, isNewGame: boolean): void {
    const spot = new Vector3(isCharacter ? 1.45 : 2.4, 0, 0).applyAxisAngle(UP, figure.index * 1.65 + (isCharacter ? 0 : 0.3)).add(room);
    if (isNewGame || !isCharacter || !figure.room) this.put(figure, this, spot);
    else if (figure.room !== room) figure.path.push(figure.room.clone().lerp(room, 0.35), figure.room.clone().lerp(room, 0.65), spot);
    figure.room = room;
    figure.visible = true;
  }
}
