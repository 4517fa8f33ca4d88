// The state that the parts of the viewer share, and the loop that draws it. A frame is drawn only if it would differ.
import { Assets } from "./render/assets.js";
import { Renderer } from "./render/renderer.js";
import { Scenery } from "./render/scenery.js";
import { Sketch } from "./render/sketch.js";
import { Camera } from "./view/camera.js";
import { raycast } from "./view/measure.js";

/** @import {Body, Client, Light} from "orrery-client" */

/**
 * What the parts of the viewer hook into.
 * @typedef {object} Hooks
 * @property {(seconds: number, nowMs: number) => void} frame the world has moved, and has yet to be drawn
 * @property {(sketch: Sketch) => void} sketch a frame is being drawn
 * @property {() => void} select
 * @property {() => void} look the look, or all awaited models and images, have come
 * @property {(text: string) => void} say
 */

const MOST_PIXEL_RATIO = 2;

export class Viewer {
  camera = new Camera();
  /** Replaces keys of the scene's light. @type {Partial<Light>} */
  lightChanges = {};
  maps = { base: true, dark: true, detail: true };
  /** The overlays that are on. @type {Set<string>} */
  overlays = new Set();
  /** @type {Body | null} */
  selected = null;
  /** The id of the body that the camera keeps to, or 0. */
  followed = 0;
  flying = false;
  /** The keys move a player's body, and not the camera. */
  driving = false;
  /** Takes the next click on the world, in place of selecting. @type {((point: number[]) => void) | null} */
  aim = null;

  #hooks = /** @type {{[Name in keyof Hooks]: Hooks[Name][]}} */ ({
    frame: [],
    sketch: [],
    select: [],
    look: [],
    say: [],
  });
  #gl;
  #drawnView = "";
  #lastFrameMs = 0;

  /**
   * @param {Client} client
   * @param {WebGL2RenderingContext} gl
   */
  constructor(client, gl) {
    this.client = client;
    this.world = client.world;
    this.canvas = /** @type {HTMLCanvasElement} */ (gl.canvas);
    this.#gl = gl;
    this.assets = new Assets(client, gl.getParameter(gl.MAX_TEXTURE_SIZE), {
      onLoaded: () => this.#restyle(),
      onError: (text) => this.say(text),
    });
    this.scenery = new Scenery(this.world, this.assets);
    this.renderer = new Renderer(gl, this.assets);
    this.sketch = new Sketch(gl);

    this.world.on("remove", (body) => body === this.selected && this.select(null));
    this.canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault();
      this.say("The browser took the graphics device away. The picture will return when it does.");
    });
    this.canvas.addEventListener("webglcontextrestored", () => {
      this.renderer = new Renderer(gl, this.assets);
      this.sketch = new Sketch(gl);
      this.redraw();
    });
    requestAnimationFrame(this.#frame);
  }

  /** @returns {Light | undefined} */
  get light() {
    return this.assets.look ? { ...this.assets.look.light, ...this.lightChanges } : undefined;
  }

  get isAdmin() {
    const { status, state } = this.client;
    return state === "open" && status?.role === "admin" && status.match !== null && !status.replay;
  }

  /**
   * @template {keyof Hooks} Name
   * @param {Name} name
   * @param {Hooks[Name]} hook
   */
  on(name, hook) {
    this.#hooks[name].push(hook);
  }

  /** @param {string} text */
  say(text) {
    for (const hook of this.#hooks.say) hook(text);
  }

  /**
   * Makes a request for the user, who is told if it is refused.
   * @param {string} type
   * @param {Record<string, unknown>} [keys]
   */
  async ask(type, keys) {
    try {
      return await this.client.request(type, keys);
    } catch (error) {
      if (this.client.state === "open") this.say(`Refused: ${/** @type {Error} */ (error).message}`);
      return null;
    }
  }

  /** @param {Body | null} body */
  select(body) {
    this.selected = body;
    this.aim = null;
    for (const hook of this.#hooks.select) hook();
    this.redraw();
  }

  /** What is at a point of the picture. @type {(x: number, y: number) => ReturnType<typeof raycast>} */
  pick(x, y) {
    return raycast(this.scenery, this.camera.eye, this.camera.rayAt(x, y));
  }

  /** Asks for a frame, after a change to anything but the bodies and the camera. */
  redraw() {
    this.#drawnView = "";
  }

  /** Draws at once. The canvas can be read until the current task ends. */
  draw() {
    const { camera, scenery, light, maps, sketch, canvas } = this;
    if (this.#gl.isContextLost()) return;
    const ratio = Math.min(MOST_PIXEL_RATIO, devicePixelRatio);
    const [width, height] = [camera.width, camera.height].map((pixels) => Math.round(pixels * ratio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.renderer.draw({ camera, scenery, light, maps, bodyCount: this.world.bodies.size });
    sketch.begin(camera);
    for (const hook of this.#hooks.sketch) hook(sketch);
    sketch.draw(camera);
  }

  #restyle() {
    this.scenery.rebuild();
    for (const hook of this.#hooks.look) hook();
  }

  #frame = () => {
    requestAnimationFrame(this.#frame);
    const { camera, canvas } = this;
    const nowMs = performance.now();
    const seconds = Math.min(0.25, (nowMs - this.#lastFrameMs) / 1000);
    this.#lastFrameMs = nowMs;
    camera.width = canvas.clientWidth || 1;
    camera.height = canvas.clientHeight || 1;
    this.client.update(nowMs);
    for (const hook of this.#hooks.frame) hook(seconds, nowMs);
    camera.advance(seconds);

    const view = [
      camera.target,
      camera.yaw,
      camera.pitch,
      camera.distance,
      camera.width,
      camera.height,
      devicePixelRatio,
    ].join();
    if (this.scenery.update(camera) || view !== this.#drawnView) this.draw();
    this.#drawnView = view;
  };
}
