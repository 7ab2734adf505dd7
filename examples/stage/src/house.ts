// Builds the rooms from the map. A room is a square, cut short wherever another room's centre is nearer.

import type { Place, State } from "aem-runtime";
import { BoxGeometry, CylinderGeometry, ExtrudeGeometry, Group, Line3, type Mesh, Plane, Shape, Vector2, Vector3 } from "three";

import { label, lamp, plant, solid, tint } from "./shapes";

const NEAREST_ROOMS = 6.6;
const HALF_ROOM = 4.1;
const HALF_DOOR = 0.95;

export interface House {
  rooms: Group;
  centres: Map<string, Vector3>;
}

function edgesOf(corners: Vector3[]): Line3[] {
  return corners.map((corner, index) => new Line3(corner, corners[(index + 1) % corners.length]));
}

function outline(centre: Vector3, others: Vector3[]): Vector3[] {
  const square = [new Vector3(-1, 0, -1), new Vector3(1, 0, -1), new Vector3(1, 0, 1), new Vector3(-1, 0, 1)];
  let corners = square.map((corner) => corner.multiplyScalar(HALF_ROOM).add(centre));
  for (const other of others) {
    const border = new Plane().setFromNormalAndCoplanarPoint(centre.clone().sub(other).normalize(), centre.clone().lerp(other, 0.5));
    const kept: Vector3[] = [];
    for (const edge of edgesOf(corners)) {
      if (border.distanceToPoint(edge.start) > 0) kept.push(edge.start);
      const crossing = border.intersectLine(edge, new Vector3());
      if (crossing) kept.push(crossing);
    }
    corners = kept;
  }
  return corners;
}

/** The wall along an edge, with a doorway wherever a way crosses it. */
function wall(edge: Line3, ways: Line3[]): Mesh[] {
  const crossing = new Vector3();
  const crosses = (way: Line3): boolean => edge.distanceSqToLine3(way, crossing) < 0.01;
  const along = edge.delta(new Vector3()).setLength(HALF_DOOR);
  if (ways.some(crosses)) {
    const sides = [new Line3(edge.start, crossing.clone().sub(along)), new Line3(crossing.clone().add(along), edge.end)];
    return sides.filter((side) => side.delta(new Vector3()).dot(along) > 0).flatMap((side) => wall(side, ways));
  }
  const { x, z } = edge.getCenter(new Vector3());
  return [solid(new BoxGeometry(0.24, 0.95, edge.distance() + 0.24), "#f6ead6", x, 0.47, z).rotateY(Math.atan2(along.x, along.z))];
}

function room(place: Place, index: number, centre: Vector3, corners: Vector3[], ways: Line3[]): Group {
  const slab = new ExtrudeGeometry(new Shape(corners.map(({ x, z }) => new Vector2(x, z))), { depth: 0.6, bevelEnabled: false });
  const rug = solid(new CylinderGeometry(1.9, 1.9, 0.04, 40), tint(index, 0.4, 0.78), centre.x, 0, centre.z);
  const name = label(place.label, "label place", 0);
  name.position.set(centre.x, 0, centre.z + 3.1);
  const group = new Group().add(solid(slab.rotateX(Math.PI / 2), tint(index, 0.32, 0.64)), rug, name);
  group.add(...edgesOf(corners).flatMap((edge) => wall(edge, ways)));
  for (const [number, corner] of corners.filter(({ z }) => z < centre.z).slice(0, 2).entries()) {
    const ornament = (number + index) % 2 ? lamp() : plant();
    ornament.position.lerpVectors(corner, centre, 0.2);
    group.add(ornament);
  }
  group.name = place.name;
  return group;
}

export function buildHouse(places: Place[], state: State): House {
  const centres = new Map(places.map((place) => [place.name, new Vector3(place.x, 0, place.y)]));
  const points = [...centres.values()];
  const othersThan = (centre: Vector3): Vector3[] => points.filter((point) => point !== centre);
  const nearest = Math.min(...points.flatMap((point) => othersThan(point).map((other) => other.distanceTo(point))));
  for (const point of points) point.multiplyScalar(NEAREST_ROOMS / nearest);

  const ways = state.ways.map((way) => new Line3(centres.get(way.from), centres.get(way.to)));
  const rooms = new Group();
  for (const [index, place] of places.entries()) {
    const centre = centres.get(place.name);
    if (centre) rooms.add(room(place, index, centre, outline(centre, othersThan(centre)), ways));
  }
  return { rooms, centres };
}
