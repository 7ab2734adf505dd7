// Draws the stage, aims the camera, and tells what the pointer is on.

import type { Line, Place, State } from "aem-runtime";
import { Box3, DirectionalLight, HemisphereLight, type Object3D, PerspectiveCamera, Raycaster, Scene, Timer } from "three";
import { Vector2, Vector3, WebGLRenderer } from "three";
import { CSS2DRenderer } from "three/addons/renderers/CSS2DRenderer.js";

import { Figures } from "./figures";
import { buildHouse } from "./house";
import { spreadLabels } from "./labels";
import { label } from "./shapes";

const TO_CAMERA = new Vector3(0, 1, 0.85).normalize();
const CLOSE_UP_WIDTH = 17;
const prefersStill = matchMedia("(prefers-reduced-motion: reduce)");

export class View {
  private readonly labels = new CSS2DRenderer();
  private readonly scene = new Scene();
  private readonly camera = new PerspectiveCamera(30);
  private readonly caption = label("", "caption", 4.2);
  private readonly rooms: Object3D;
  private readonly figures: Figures;
  private readonly bounds: Box3;
  private followed?: Object3D;
  private isStale = true;

  constructor(element: HTMLElement, private readonly renderer: WebGLRenderer, places: Place[], state: State, speed: number) {
    const { rooms, centres } = buildHouse(places, state);
    this.rooms = rooms;
    this.figures = new Figures(centres);
    this.bounds = new Box3().setFromObject(rooms);
    this.bounds.getCenter(this.figures.hand.position);
    this.scene.add(rooms, this.figures, new HemisphereLight("#fff4e4", "#6d5f96", 1.9), this.sun());
    this.caption.renderOrder = 1;
    renderer.shadowMap.enabled = true;
    renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    element.append(renderer.domElement, this.labels.domElement);
    this.fit(element);
    new ResizeObserver(() => { this.fit(element); }).observe(element);
    this.camera.position.copy(this.shot());
    this.camera.lookAt(this.camera.position.clone().sub(TO_CAMERA));
    const timer = new Timer();
    renderer.setAnimationLoop(() => { this.draw(timer.update().getDelta() * speed); });
  }

  show(state: State, isNewGame: boolean): void {
    this.figures.show(state, isNewGame);
    this.isStale = true;
  }

  /** Puts a line over its character's head, or takes the caption down. */
  tell(line: Line | undefined): void {
    this.caption.removeFromParent();
    this.caption.element.textContent = line?.text ?? "";
    if (line?.who) this.figures.getObjectByName(line.who)?.add(this.caption);
    this.isStale = true;
  }

  /** With nobody to follow, or a thing to put down, the camera takes in the whole house. */
  follow(name: string | undefined): void {
    const mayFollow = !prefersStill.matches && this.figures.hand.children.length === 0;
    this.followed = name && mayFollow ? this.figures.getObjectByName(name) : undefined;
  }

  /** Brings the spectator's hand to the pointer, and names the things and rooms under it, nearest first. */
  point(event: MouseEvent): string[] {
    const { width, height } = this.labels.getSize();
    const ray = new Raycaster();
    ray.setFromCamera(new Vector2((2 * event.offsetX) / width - 1, 1 - (2 * event.offsetY) / height), this.camera);
    // A thing is small, so a near miss or its label counts.
    const isNear = (figure: Object3D): boolean => ray.ray.distanceToPoint(figure.position.clone().setY(0)) < 1.2;
    const names = this.figures.children.filter(isNear).map((figure) => figure.name);
    const [hit] = ray.intersectObject(this.rooms);
    if (hit) this.figures.hand.position.copy(hit.point);
    this.isStale ||= this.figures.hand.children.length > 0;
    return [...names, ...this.rooms.children.filter((room) => hit && room.getObjectById(hit.object.id)).map((room) => room.name)];
  }

  private sun(): DirectionalLight {
    const sun = new DirectionalLight("#ffe6c2", 1.7);
    const reach = this.bounds.min.length() + this.bounds.max.length();
    sun.position.set(-0.55, 1, 0.5).multiplyScalar(reach);
    sun.castShadow = true;
    Object.assign(sun.shadow.camera, { left: -reach * 0.6, right: reach * 0.6, top: reach * 0.6, bottom: -reach * 0.6 });
    sun.shadow.mapSize.set(1024, 1024);
    sun.shadow.normalBias = 0.06;
    return sun;
  }

  private fit({ clientWidth, clientHeight }: HTMLElement): void {
    this.renderer.setSize(clientWidth, clientHeight);
    this.labels.setSize(clientWidth, clientHeight);
    this.camera.aspect = clientWidth / clientHeight;
    this.camera.updateProjectionMatrix();
    this.isStale = true;
  }

  /** Where the camera should be. */
  private shot(): Vector3 {
    const size = this.bounds.getSize(new Vector3());
    const seen = this.camera.getViewSize(1, new Vector2());
    const centre = this.bounds.getCenter(new Vector3());
    if (!this.followed) return centre.addScaledVector(TO_CAMERA, 1.12 * Math.max(size.x / seen.x, size.z / seen.y));
    return centre.lerp(this.followed.position, 0.7).addScaledVector(TO_CAMERA, CLOSE_UP_WIDTH / Math.min(seen.x, seen.y));
  }

  private draw(seconds: number): void {
    const isWalking = this.figures.advance(seconds);
    const shot = this.shot();
    // A still scene is not drawn again, which spares the battery and leaves the processor to Whisper.
    if (!this.isStale && !isWalking && this.camera.position.distanceTo(shot) < 0.05) return;
    this.isStale = false;
    this.camera.position.lerp(shot, 1 - Math.exp(-2 * seconds));
    this.renderer.render(this.scene, this.camera);
    this.labels.render(this.scene, this.camera);
    spreadLabels(this.labels.domElement);
  }
}
