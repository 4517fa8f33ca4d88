// Sorts the world's shapes into batches of instances, one for each mesh and material. It makes no WebGL call.
import { quat, vec3 } from "gl-matrix";
import { Batch, Instance } from "./batch.js";
import { defaultColor } from "./defaults.js";

/** @import {Body, Part, World} from "orrery-client" */
/** @import {Assets} from "./assets.js" */
/** @import {Piece, Style} from "./batch.js" */
/** @import {Camera} from "../view/camera.js" */

const { ROTATION, INSTANCE_FLOATS } = Instance;
export const DEFAULT_TILE = 2;
/** Centres are floats, relative to an origin that is kept within so many camera distances of the target. */
const ORIGIN_RANGE = 200;
const [ZERO, UNTURNED, WHITE] = [
  [0, 0, 0],
  [0, 0, 0, 1],
  [1, 1, 1, 1],
];
/** @type {import("orrery-client").Material} */
const NO_MATERIAL = Object.freeze({});

/**
 * A plane body's `[a, b, c, d]` in the world, with a unit normal.
 * @param {Body} body
 */
export function planeOf({ def, position, rotation }) {
  const [a, b, c, d] = def.plane ?? [0, 1, 0, 0];
  const length = Math.hypot(a, b, c);
  const normal = vec3.transformQuat([0, 0, 0], [a / length, b / length, c / length], rotation);
  return [...normal, d / length - vec3.dot(normal, position)];
}

const [offset, turned] = [
  [0, 0, 0],
  [0, 0, 0, 1],
];

export class Scenery {
  /** @type {Set<Batch>} */
  batches = new Set();
  origin = [0, 0, 0];
  /** The plane that takes shadows. @type {Body | undefined} */
  ground;
  showsTriggers = false;

  #world;
  #assets;
  /** By mesh, by material, and by the rest of the style. @type {Map<unknown, Map<unknown, Map<string, Batch>>>} */
  #index = new Map();
  /** The pieces that move with each slot of the world's poses. @type {(Piece[] | undefined)[]} */
  #bySlot = [];
  /** The same again for a body that is one plain shape, so that moving many follows no pointers. */
  #soleBatches = /** @type {(Batch | null)[]} */ ([]);
  #soleRows = /** @type {number[]} */ ([]);
  /** @type {Set<Body>} */
  #planes = new Set();
  #changed = false;

  /**
   * @param {World} world
   * @param {Pick<Assets, "material" | "model" | "isTranslucent">} assets
   */
  constructor(world, assets) {
    this.#world = world;
    this.#assets = assets;
    world.on("add", (body) => this.#add(body));
    world.on("remove", (body) => this.#remove(body));
    world.on("define", (body) => {
      this.#remove(body);
      this.#add(body);
    });
  }

  /** Starts again, after materials or models have changed. */
  rebuild() {
    this.batches.clear();
    this.#index.clear();
    this.#planes.clear();
    this.#bySlot = [];
    this.#soleBatches.fill(null);
    this.ground = undefined;
    for (const body of this.#world.bodies.values()) this.#add(body);
    this.#changed = true;
  }

  /** @param {Body} body */
  piecesOf(body) {
    return this.#bySlot[body.slot] ?? [];
  }

  /** The batches that are on show. */
  visible() {
    return [...this.batches].filter(
      ({ pieces, style }) => pieces.length > 0 && (this.showsTriggers || style.role !== "trigger"),
    );
  }

  /**
   * Follows the world's poses, and says whether anything has changed.
   * @param {Camera} camera
   */
  update(camera) {
    const moved = this.#world.poses.takeMoved();
    if (vec3.distance(camera.target, this.origin) > ORIGIN_RANGE * camera.distance) {
      this.origin = [...camera.target];
      for (const { pieces } of this.batches) for (const piece of pieces) this.#place(piece);
    }
    for (let index = 0; index < moved.length; index++) {
      const slot = moved[index];
      const batch = this.#soleBatches[slot];
      if (batch) this.#copyPose(slot, batch, this.#soleRows[slot]);
      else for (const piece of this.#bySlot[slot] ?? []) this.#place(piece);
    }
    this.#chooseGround();
    for (const body of this.#planes) this.#placePlane(this.piecesOf(body)[0], camera.eye);
    const changed = this.#changed || moved.length > 0;
    this.#changed = false;
    return changed;
  }

  /** @param {Body} body */
  #add(body) {
    const { def } = body;
    const modelName = def.plane ? undefined : (def.model ?? def.mesh);
    const model = modelName === undefined ? null : this.#assets.model(modelName);
    const scale = def.scale ?? 1;
    this.#bySlot[body.slot] = [];
    this.#changed = true;
    if (def.plane) {
      this.#planes.add(body);
      this.#addPiece(body, { mesh: "plane", size: ZERO });
    } else if (model) {
      for (const mesh of model.groups)
        this.#addPiece(body, { mesh, model, size: [scale, scale, scale], material: mesh.material });
    } else if (def.shapes) {
      def.shapes.forEach((part, index) => this.#addShape(body, part, body.bones?.[index]?.slot ?? -1));
    } else this.#addShape(body, null, -1);
  }

  /** @type {(body: Body, part: Part | null, boneSlot: number) => void} */
  #addShape(body, part, boneSlot) {
    const { box, sphere, capsule, material } = part ?? body.def;
    if (box) this.#addPiece(body, { mesh: "box", size: box, material }, part, boneSlot);
    else if (sphere) this.#addPiece(body, { mesh: "sphere", size: [sphere, 0, 0], material }, part, boneSlot);
    else if (capsule) this.#addPiece(body, { mesh: "capsule", size: [...capsule, 0], material }, part, boneSlot);
  }

  /**
   * @param {Body} body
   * @param {Pick<Style, "mesh" | "model"> & {size: number[], material?: string}} shape
   * @param {Part | null} [part]
   */
  #addPiece(body, { mesh, model, size, material: name }, part = null, boneSlot = -1) {
    const { def } = body;
    const material = this.#assets.material(name) ?? this.#assets.material(def.material) ?? NO_MATERIAL;
    const color = material.color ?? ("base" in material ? WHITE : defaultColor(body));
    const family = mesh !== "sphere" && mesh !== "capsule" ? "flat" : def.agent ? "agent" : "round";
    const role = body === this.ground ? "ground" : def.trigger && material === NO_MATERIAL ? "trigger" : "";
    const translucent = color[3] < 1 || this.#assets.isTranslucent(material.base);
    const batch = this.#batchFor({ mesh, model, family, material, translucent, role });
    const piece = { batch, row: 0, body, part, boneSlot };
    batch.add(piece, size, color);
    this.#bySlot[body.slot]?.push(piece);
    if (boneSlot >= 0) this.#bySlot[boneSlot] = [piece];
    this.#noteIfSole(piece);
    this.#place(piece);
  }

  /** @param {Piece | null} piece */
  #noteIfSole(piece) {
    if (!piece || piece.part || piece.batch.style.model) return;
    const { slot } = piece.body;
    // With no holes, the arrays stay quick.
    while (this.#soleRows.length <= slot) this.#soleBatches[this.#soleRows.push(0) - 1] = null;
    this.#soleBatches[slot] = piece.batch;
    this.#soleRows[slot] = piece.row;
  }

  /** @param {Style} style */
  #batchFor(style) {
    const byMaterial = this.#index.get(style.mesh) ?? new Map();
    const byRest = byMaterial.get(style.material) ?? new Map();
    const rest = style.family + style.role + style.translucent;
    if (!byRest.has(rest)) {
      this.#index.set(style.mesh, byMaterial.set(style.material, byRest.set(rest, new Batch(style))));
      this.batches.add(byRest.get(rest));
    }
    return /** @type {Batch} */ (byRest.get(rest));
  }

  /** @param {Body} body */
  #remove(body) {
    for (const piece of this.piecesOf(body)) {
      this.#noteIfSole(piece.batch.remove(piece));
      if (piece.boneSlot >= 0) this.#bySlot[piece.boneSlot] = undefined;
    }
    this.#bySlot[body.slot] = undefined;
    if (this.#soleBatches[body.slot]) this.#soleBatches[body.slot] = null;
    this.#planes.delete(body);
    this.#changed = true;
  }

  #chooseGround() {
    const old = this.ground;
    this.ground = undefined;
    for (const body of this.#planes) {
      const { translucent } = this.piecesOf(body)[0].batch.style;
      if (!translucent && planeOf(body)[1] > 0.99 && !(this.ground && this.ground.id < body.id)) this.ground = body;
    }
    if (old === this.ground) return;
    for (const body of [old, this.ground]) {
      if (!body || !this.#planes.has(body)) continue;
      this.#remove(body);
      this.#add(body);
    }
  }

  /** @type {(slot: number, batch: Batch, row: number) => void} */
  #copyPose(slot, batch, row) {
    const { positions, rotations } = this.#world.poses;
    const { instances } = batch;
    const at = row * INSTANCE_FLOATS;
    batch.touch(row);
    instances[at] = positions[3 * slot] - this.origin[0];
    instances[at + 1] = positions[3 * slot + 1] - this.origin[1];
    instances[at + 2] = positions[3 * slot + 2] - this.origin[2];
    instances[at + ROTATION] = rotations[4 * slot];
    instances[at + ROTATION + 1] = rotations[4 * slot + 1];
    instances[at + ROTATION + 2] = rotations[4 * slot + 2];
    instances[at + ROTATION + 3] = rotations[4 * slot + 3];
  }

  /** @param {Piece} piece */
  #place({ batch, row, body: { slot }, part, boneSlot }) {
    this.#copyPose(slot, batch, row);
    if (!part) return;
    const { positions, rotations } = this.#world.poses;
    const { instances } = batch;
    const at = row * INSTANCE_FLOATS;
    const rotation = rotations.subarray(4 * slot, 4 * slot + 4);
    const isBone = boneSlot >= 0;
    vec3.transformQuat(offset, isBone ? positions.subarray(3 * boneSlot) : (part.position ?? ZERO), rotation);
    quat.multiply(turned, rotation, isBone ? rotations.subarray(4 * boneSlot) : (part.rotation ?? UNTURNED));
    for (let axis = 0; axis < 3; axis++) instances[at + axis] += offset[axis];
    instances.set(quat.normalize(turned, turned), at + ROTATION);
  }

  /**
   * A plane's mesh follows the eye, by whole tiles, so that its maps stay put.
   * @type {(piece: Piece, eye: number[]) => void}
   */
  #placePlane({ batch, row, body }, eye) {
    const [x, y, z, d] = planeOf(body);
    const normal = [x, y, z];
    const axis = Math.abs(x) > 0.9 ? [0, 0, 1] : [1, 0, 0];
    const u = vec3.normalize(axis, vec3.scaleAndAdd(axis, axis, normal, -vec3.dot(axis, normal)));
    const v = vec3.cross([0, 0, 0], u, normal);
    const tile = batch.style.material.tile ?? DEFAULT_TILE;
    const [alongU, alongV] = [u, v].map((each) => Math.round(vec3.dot(eye, each) / tile) * tile);
    const centre = normal.map((n, i) => alongU * u[i] + alongV * v[i] - d * n - this.origin[i]);
    const reach = Math.max(tile, Math.abs(vec3.dot(eye, normal) + d));
    const rotation = quat.fromMat3(turned, [...u, ...normal, ...v]);
    batch.instances.set([...centre, ...rotation, reach, reach, reach], row * INSTANCE_FLOATS);
    batch.touch(row);
  }
}
