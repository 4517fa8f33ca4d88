// The types of what the wire carries. proto/README.md and proto/packed.md say what each key means.

/**
 * @typedef {object} Hello
 * @property {"viewer" | "player" | "admin"} [role]
 * @property {string} [token]
 * @property {string} [match]
 * @property {boolean} [lobby]
 * @property {"packed" | "plain"} [encoding] `packed` unless given. Only that fills the client's world
 * @property {number} [rate] snapshots a second
 * @property {string} [player]
 * @property {string} [team]
 * @property {boolean} [full_view]
 * @property {Record<string, unknown>} [interest]
 * @property {number} [tick] in a replay
 * @property {boolean} [paused] in a replay
 * @property {boolean} [exact] in a replay
 */

/**
 * The welcome, with every later `status` laid over it. In the lobby it has only `role`, `match` and `release`.
 * @typedef {object} Status
 * @property {string} role
 * @property {string | null} match
 * @property {string} release
 * @property {number} epoch
 * @property {number} tick
 * @property {number} tick_rate
 * @property {boolean} [lockstep]
 * @property {boolean} [paused]
 * @property {boolean} [rules]
 * @property {string} [player]
 * @property {string} [team]
 * @property {number[]} [bodies]
 * @property {number} [seq]
 * @property {boolean} [replay]
 * @property {number} [speed]
 * @property {number} [first_tick]
 * @property {number} [last_tick]
 * @property {boolean} [live]
 * @property {string} [node] in a cluster
 * @property {string[]} [nodes] in a cluster
 * @property {string} [address] in a cluster
 * @property {number} [failover] in a cluster
 */

/**
 * @typedef {object} Part a shape of a compound, or a bone of a rig
 * @property {number[]} [box]
 * @property {number} [sphere]
 * @property {number[]} [capsule]
 * @property {number[]} [position]
 * @property {number[]} [rotation]
 * @property {string} [name]
 * @property {string} [material]
 */

/**
 * @typedef {object} Agent
 * @property {"walk" | "fly" | "car"} [move]
 * @property {number} [max_speed]
 * @property {number} [max_accel]
 * @property {number} [max_brake]
 * @property {number} [turn_radius]
 */

/**
 * @typedef {object} Definition
 * @property {number[]} [box]
 * @property {number} [sphere]
 * @property {number[]} [capsule]
 * @property {number[]} [plane]
 * @property {string} [mesh]
 * @property {Part[]} [shapes]
 * @property {"dynamic" | "kinematic" | "static"} [motion]
 * @property {boolean} [trigger]
 * @property {string} [kind]
 * @property {string} [owner]
 * @property {string} [material]
 * @property {string} [model]
 * @property {number} [scale]
 * @property {Agent} [agent]
 */

/** @typedef {{name?: string, props?: Record<string, any>, state?: string}} Details */

/**
 * @typedef {{id: number, position: number[], rotation: number[], velocity: number[], angular_velocity: number[]}
 *   & Record<string, any>} ExactBody
 */

/** @typedef {{tick: number, event: string, a?: number, b?: number} & Record<string, any>} GameEvent */

/**
 * @typedef {object} Snapshot
 * @property {number} tick
 * @property {boolean} [whole]
 * @property {Uint8Array[]} [blocks] in `packed`
 * @property {ExactBody[]} [bodies] in `plain`
 * @property {(GameEvent | number[])[]} [events]
 * @property {number} [events_lost]
 * @property {Record<string, any>} [props]
 * @property {string} [hash]
 * @property {boolean} [ended]
 * @property {any} [result]
 * @property {number} [seq]
 * @property {ExactBody[]} [own]
 */

/** @typedef {{seq: number, tick: number} & Record<string, any>} Ack */

/**
 * A map is the name of an image, or one colour all over.
 * @typedef {object} Material
 * @property {number[]} [color]
 * @property {string | number[]} [base]
 * @property {string | number[]} [dark]
 * @property {string | number[]} [detail]
 * @property {number[]} [ambient]
 * @property {number} [tile]
 *
 * @typedef {{ambient: number[], diffuse: number[], direction: number[], shadows: boolean}} Light
 * @typedef {{light: Light, materials: Record<string, Material>}} Look
 */

/**
 * @typedef {object} MeshAsset
 * @property {Float32Array} vertices eight numbers for each: a position, a normal and texture coordinates
 * @property {Uint32Array} indices three for each triangle
 * @property {{material?: string, first: number, count: number, uv?: boolean}[]} groups runs of `indices`
 */

export {};
