// The simple shapes that everything on the stage is made of.

import { BoxGeometry, type BufferGeometry, CapsuleGeometry, Color, type ColorRepresentation, CylinderGeometry } from "three";
import { Group, IcosahedronGeometry, Mesh, MeshLambertMaterial, SphereGeometry } from "three";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";

export function solid(geometry: BufferGeometry, color: ColorRepresentation, x = 0, y = 0, z = 0): Mesh {
  const mesh = new Mesh(geometry, new MeshLambertMaterial({ color }));
  mesh.position.set(x, y, z);
  mesh.castShadow = mesh.receiveShadow = true;
  return mesh;
}

export function label(text: string, className: string, height: number): CSS2DObject {
  const object = new CSS2DObject(Object.assign(document.createElement("div"), { textContent: text, className }));
  object.position.y = height;
  object.center.set(0.5, 1);
  return object;
}

/** Steps of the golden angle keep any number of hues apart. */
export function tint(index: number, saturation: number, lightness: number): Color {
  return new Color().setHSL((0.03 + index * 0.382) % 1, saturation, lightness, "srgb");
}

export function person(index: number): Group {
  const skin = ["#c68e62", "#8d5a3b", "#f2c9a5"][index % 3] ?? "tan";
  const hairColor = ["#3a2419", "#1f1b22", "#8a4520", "#5b3a22"][index % 4] ?? "black";
  const hair = solid(new SphereGeometry(0.41, 16, 8, 0, 2 * Math.PI, 0, 1.6), hairColor, 0, 1.66, -0.02).rotateX(-0.8);
  const body = new Group().add(hair, solid(new SphereGeometry(0.37, 16, 12), skin, 0, 1.62));
  body.add(solid(new CapsuleGeometry(0.34, 0.4, 6, 14), tint(index, 0.65, 0.52), 0, 0.8));
  for (const side of [-1, 1]) {
    body.add(solid(new CapsuleGeometry(0.12, 0.3), "#37324a", side * 0.16, 0.25));
    body.add(solid(new CapsuleGeometry(0.1, 0.4), tint(index, 0.65, 0.44), side * 0.42, 0.85));
    body.add(solid(new SphereGeometry(0.05, 8, 6), "#1d1a26", side * 0.13, 1.66, 0.33));
  }
  return body;
}

export function parcel(index: number): Group {
  const box = solid(new BoxGeometry(0.7, 0.5, 0.55), tint(index, 0.7, 0.5), 0, 0.28);
  return new Group().add(box, solid(new BoxGeometry(0.14, 0.53, 0.58), "#fff3d6", 0, 0.28));
}

export function plant(): Group {
  const pot = solid(new CylinderGeometry(0.3, 0.22, 0.5, 10), "#b9633f", 0, 0.25);
  const leaves = solid(new IcosahedronGeometry(0.48), "#4f9058", 0, 0.9);
  return new Group().add(pot, leaves, solid(new IcosahedronGeometry(0.32), "#6cab66", 0.1, 1.4));
}

export function lamp(): Group {
  const pole = solid(new CylinderGeometry(0.03, 0.09, 1.5, 8), "#4a3a33", 0, 0.75);
  return new Group().add(pole, solid(new CylinderGeometry(0.22, 0.42, 0.5, 12), "#ffdf8e", 0, 1.65));
}
