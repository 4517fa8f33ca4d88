// Draws the scenery's batches, in the passes that viewers/README.md lists.
import { vec3 } from "gl-matrix";
import { Instance } from "./batch.js";
import { DEFAULT_MAPS, patternImage } from "./defaults.js";
import { Program, feed, makeTexture } from "./gl.js";
import { boxMesh, planeMesh, roundMesh, slicesFor } from "./meshes.js";
import { DEFAULT_TILE, planeOf } from "./scenery.js";
import * as shaders from "./shaders.js";

/** @import {Light} from "orrery-client" */
/** @import {Assets} from "./assets.js" */
/** @import {Pattern} from "./defaults.js" */
/** @import {Mesh} from "./meshes.js" */
/** @import {Batch} from "./batch.js" */
/** @import {Scenery} from "./scenery.js" */
/** @import {Camera} from "../view/camera.js" */

/**
 * @typedef {object} Frame
 * @property {Camera} camera
 * @property {Scenery} scenery
 * @property {Light} [light] without which only the sky is drawn
 * @property {{base: boolean, dark: boolean, detail: boolean}} maps which are switched on
 * @property {number} bodyCount
 */

const { INSTANCE_FLOATS } = Instance;
export const MAP_NAMES = /** @type {const} */ (["base", "dark", "detail"]);
/** What each map is when it changes nothing. */
const NEUTRAL = { base: [1, 1, 1, 1], dark: [1, 1, 1, 1], detail: [0.5, 0.5, 0.5, 1] };

/**
 * @template Key, Value
 * @param {{get(key: Key): Value | undefined, set(key: Key, value: Value): unknown}} cache
 * @param {Key} key
 * @param {() => Value} make
 */
function remembered(cache, key, make) {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

export class Renderer {
  /** In the last frame. */
  drawCalls = 0;
  #gl;
  #assets;
  #programs;
  /** @type {Map<string, Mesh>} */
  #shapes = new Map();
  /** @type {Map<Pattern, WebGLTexture>} */
  #patterns = new Map();
  // WebGL frees a buffer or a texture along with its key.
  /** @type {WeakMap<ArrayBufferView, WebGLBuffer>} */
  #buffers = new WeakMap();
  /** @type {WeakMap<ImageBitmap, WebGLTexture>} */
  #textures = new WeakMap();
  /** By instances, and then by mesh. @type {WeakMap<Float32Array, Map<Mesh, WebGLVertexArrayObject>>} */
  #vertexArrays = new WeakMap();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Assets} assets
   */
  constructor(gl, assets) {
    this.#gl = gl;
    this.#assets = assets;
    const [lit, shadow, sky] = [shaders.lit, shaders.shadow, shaders.sky].map((source) => new Program(gl, source));
    this.#programs = { lit, shadow, sky };
    lit.use({ baseMap: 0, darkMap: 1, detailMap: 2 });
  }

  /** @param {Frame} frame */
  draw({ light, ...rest }) {
    const gl = this.#gl;
    this.drawCalls = 0;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    gl.depthFunc(gl.LEQUAL);
    gl.disable(gl.BLEND);
    if (light) this.#drawWorld({ light, ...rest });
    else this.#drawSky(rest.camera);
  }

  /** @param {Required<Frame>} frame */
  #drawWorld(frame) {
    const gl = this.#gl;
    const { camera, scenery, light } = frame;
    const batches = scenery.visible();
    const opaque = batches.filter(({ style }) => !style.translucent);
    const solids = opaque.filter(({ style }) => style.mesh !== "plane");
    const direction = vec3.normalize([0, 0, 0], light.direction);
    const eye = vec3.subtract([0, 0, 0], camera.eye, scenery.origin);
    const shared = { viewProjection: camera.viewProjection(), eye, direction, diffuse: light.diffuse };
    this.#programs.lit.use(shared);
    this.#programs.shadow.use(shared);
    for (const batch of batches) this.#upload(batch);

    for (const ability of [gl.DEPTH_TEST, gl.CULL_FACE, gl.STENCIL_TEST]) gl.enable(ability);

    gl.stencilOp(gl.KEEP, gl.KEEP, gl.REPLACE);
    for (const batch of opaque.filter(({ style }) => style.mesh === "plane")) {
      gl.stencilFunc(gl.ALWAYS, batch.style.role === "ground" ? 1 : 0, 1);
      this.#drawLit(batch, frame);
    }
    if (light.shadows && scenery.ground) this.#drawShadows(solids, planeOf(scenery.ground), direction, frame);
    gl.disable(gl.STENCIL_TEST);
    for (const batch of solids) this.#drawLit(batch, frame);

    // Drawn this late, and at the greatest depth, the sky costs only the pixels that show it.
    gl.depthMask(false);
    this.#drawSky(camera);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    for (const batch of batches) if (batch.style.translucent) this.#drawLit(batch, frame);
  }

  /** @param {Camera} camera */
  #drawSky(camera) {
    const gl = this.#gl;
    gl.bindVertexArray(null);
    this.#programs.sky.use(camera.frustum());
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    this.drawCalls++;
  }

  /** @type {(batches: Batch[], plane: number[], direction: vec3, frame: Frame) => void} */
  #drawShadows(batches, [x, y, z, d], direction, { camera, bodyCount }) {
    const gl = this.#gl;
    if (vec3.dot([x, y, z], direction) >= -0.1) return;
    const ground = [x, y, z, d + vec3.dot([x, y, z], camera.eye)];
    gl.stencilFunc(gl.EQUAL, 1, 1);
    gl.stencilOp(gl.KEEP, gl.KEEP, gl.ZERO);
    gl.blendFunc(gl.DST_COLOR, gl.ZERO);
    gl.enable(gl.BLEND);
    gl.disable(gl.DEPTH_TEST);
    for (const batch of batches) {
      const mesh = this.#meshOf(batch, bodyCount);
      // Either half of a closed shape casts its whole shadow.
      if (mesh.twoSided) gl.disable(gl.CULL_FACE);
      this.#programs.shadow.use({ form: mesh.form, ground });
      this.#drawInstances(batch, mesh);
      gl.enable(gl.CULL_FACE);
    }
    gl.disable(gl.BLEND);
    gl.enable(gl.DEPTH_TEST);
  }

  /** @type {(batch: Batch, frame: Required<Frame>) => void} */
  #drawLit(batch, { light, maps, bodyCount }) {
    const gl = this.#gl;
    const { lit } = this.#programs;
    const { material, family } = batch.style;
    const mesh = this.#meshOf(batch, bodyCount);
    lit.use({ form: mesh.form, ambient: material.ambient ?? light.ambient, tile: material.tile ?? DEFAULT_TILE });
    MAP_NAMES.forEach((name, unit) => {
      const isDefault = material[name] === undefined && material.base === undefined;
      const map = maps[name] ? material[name] : undefined;
      const bitmap = typeof map === "string" ? this.#assets.picture(map)?.bitmap : undefined;
      const pattern = isDefault && maps[name] ? DEFAULT_MAPS[family][name] : "white";
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(
        gl.TEXTURE_2D,
        bitmap
          ? remembered(this.#textures, bitmap, () => makeTexture(gl, bitmap))
          : remembered(this.#patterns, pattern, () => makeTexture(gl, patternImage(pattern))),
      );
      const isTextured = bitmap !== undefined || pattern !== "white";
      lit.use({ [`${name}Constant`]: Array.isArray(map) ? map : isTextured ? [1, 1, 1, 1] : NEUTRAL[name] });
    });
    // The far side of a translucent model goes first.
    for (const side of mesh.twoSided ? [-1, 1] : [1]) {
      gl.cullFace(side < 0 ? gl.FRONT : gl.BACK);
      lit.use({ side });
      this.#drawInstances(batch, mesh);
    }
  }

  /** @type {(batch: Batch, bodyCount: number) => Mesh} */
  #meshOf({ style: { mesh } }, bodyCount) {
    if (typeof mesh !== "string") return mesh;
    if (mesh === "box" || mesh === "plane") return remembered(this.#shapes, mesh, mesh === "box" ? boxMesh : planeMesh);
    const slices = slicesFor(bodyCount);
    return remembered(this.#shapes, mesh + slices, () => roundMesh(slices, mesh === "capsule"));
  }

  /** @type {(target: number, data: ArrayBufferView, usage: number) => WebGLBuffer} */
  #bufferOf(target, data, usage) {
    const gl = this.#gl;
    return remembered(this.#buffers, data, () => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(target, buffer);
      gl.bufferData(target, data, usage);
      return buffer;
    });
  }

  /** @param {Batch} batch */
  #upload(batch) {
    const gl = this.#gl;
    const { instances, firstDirty, pieces } = batch;
    const rows = Math.min(batch.lastDirty + 1, pieces.length) - firstDirty;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#bufferOf(gl.ARRAY_BUFFER, instances, gl.DYNAMIC_DRAW));
    const first = firstDirty * INSTANCE_FLOATS;
    if (rows > 0) gl.bufferSubData(gl.ARRAY_BUFFER, 4 * first, instances, first, rows * INSTANCE_FLOATS);
    batch.clean();
  }

  /** @type {(instances: Float32Array, mesh: Mesh) => WebGLVertexArrayObject} */
  #makeVertexArray(instances, { vertices, indices }) {
    const gl = this.#gl;
    const vertexArray = gl.createVertexArray();
    gl.bindVertexArray(vertexArray);
    feed(gl, this.#bufferOf(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW), { first: 0, sizes: [3, 3, 2] });
    const instanceBuffer = this.#bufferOf(gl.ARRAY_BUFFER, instances, gl.DYNAMIC_DRAW);
    feed(gl, instanceBuffer, { first: 3, sizes: [3, 4, 3, 4], instanced: true });
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.#bufferOf(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW));
    return vertexArray;
  }

  /** @type {(batch: Batch, mesh: Mesh) => void} */
  #drawInstances({ instances, pieces }, mesh) {
    const gl = this.#gl;
    const byMesh = remembered(this.#vertexArrays, instances, () => new Map());
    gl.bindVertexArray(remembered(byMesh, mesh, () => this.#makeVertexArray(instances, mesh)));
    gl.drawElementsInstanced(gl.TRIANGLES, mesh.indices.length, gl.UNSIGNED_INT, 0, pieces.length);
    this.drawCalls++;
  }
}
