// Playing: sends the controls to the match's rules, or straight to the player's walker or car, and predicts that body.
import { describe, find, isMap, setText } from "../ui/dom.js";
import { onKeys } from "../view/keys.js";
import { BUTTON_KEYS, readControls, showTouchControls } from "./controls.js";
import { Prediction } from "./prediction.js";

/** @import {Agent, Body, Snapshot} from "orrery-client" */
/** @import {Controls} from "./controls.js" */
/** @import {Address} from "../ui/address.js" */
/** @import {Viewer} from "../viewer.js" */

/** A stick or a camera that keeps moving is sent no more often than this. A key or a button goes at once. */
const STICK_EVERY_MS = 30;

/**
 * The stick as a direction on the ground, where up is away from the camera.
 * @type {(stick: number[], yaw: number) => number[]}
 */
function onGround([right, up], yaw) {
  const scale = 1 / Math.max(1, Math.hypot(right, up));
  const move = [right * Math.cos(yaw) - up * Math.sin(yaw), -right * Math.sin(yaw) - up * Math.cos(yaw)];
  return move.map((n) => Math.trunc(n * scale * 1000) / 1000 + 0);
}

/** @type {(agent: Agent, controls: Controls, move: number[]) => number[]} */
function wishOf({ move: kind, max_speed = 0 }, { stick: [right, up], buttons }, [x, z]) {
  if (kind === "car") return [right, Math.max(0, up), Math.max(0, -up)];
  const y = kind === "fly" ? Number(buttons.a) - Number(buttons.b) : 0;
  return [x, y, z].map((n) => (n * max_speed) / Math.max(1, Math.hypot(x, y, z)));
}

/** @type {(body: Body, wish: number[], controls: Controls) => {do: string} & Record<string, unknown>} */
function commandOf({ id, def }, wish, { buttons }) {
  if (def.agent?.move === "car") return { do: "drive", body: id, controls: wish };
  const jumps = buttons.a && def.agent?.move !== "fly";
  return { do: "steer", body: id, steer: [{ do: "velocity", velocity: wish }, ...(jumps ? [{ do: "jump" }] : [])] };
}

class Player {
  /** The agent that the controls move: the player's with the lowest id. @type {Body | undefined} */
  body;
  #viewer;
  /** @type {Prediction | null} */
  #prediction = null;
  #sent = { text: "", atMs: 0 };
  /** Until a match says that it has no rules. */
  #takesInput = true;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
  }

  get hud() {
    const { hud } = this.#viewer.world.props;
    return isMap(hud) ? hud : {};
  }

  /** The game's rules move the body, by the input. */
  get isRuled() {
    return this.hud.move !== undefined || this.hud.buttons !== undefined;
  }

  get seat() {
    const { state, status } = this.#viewer.client;
    return state === "open" && !status?.replay ? status?.player : undefined;
  }

  /** The match's time at which an input that is sent now will be applied. */
  get #nowSeconds() {
    const { client, world } = this.#viewer;
    return client.clock.tick() / world.tickRate + client.clock.roundTripMs / 2000;
  }

  /** After a welcome or a reset, the server holds no input. */
  restart() {
    this.#takesInput = true;
    this.take(undefined);
  }

  /** @param {Body | undefined} body */
  take(body) {
    const { world } = this.#viewer;
    if (this.body && world.bodies.get(this.body.id) === this.body) world.poses.restore(this.body.slot);
    this.body = body;
    this.#prediction = body?.def.agent && this.hud.move !== "none" ? new Prediction(body.def.agent) : null;
    this.#sent.text = "";
  }

  /** @param {Snapshot} snapshot */
  correct({ tick, own, seq = 0 }) {
    const body = own?.find(({ id }) => id === this.body?.id);
    if (body) this.#prediction?.correct({ body, seconds: tick / this.#viewer.world.tickRate, seq }, this.#nowSeconds);
  }

  predict() {
    const { client, world } = this.#viewer;
    const pose = this.#prediction?.pose(this.#nowSeconds);
    if (!pose || !this.body) return;
    if (client.status?.paused || client.status?.lockstep || world.ended) world.poses.restore(this.body.slot);
    else world.poses.override(this.body.slot, pose.position, pose.rotation);
  }

  /** Sends the controls if they have changed. @param {boolean} isUrgent */
  send(isUrgent) {
    const { client, camera, world } = this.#viewer;
    if (this.seat === undefined || world.ended) return;
    const controls = readControls();
    const move = onGround(controls.stick, camera.yaw);
    const agent = this.body?.def.agent;
    const text = JSON.stringify([controls, agent?.move === "car" || move]);
    if (text === this.#sent.text || (!isUrgent && performance.now() - this.#sent.atMs < STICK_EVERY_MS)) return;
    this.#sent = { text, atMs: performance.now() };

    if (this.#takesInput) client.input({ move, ...controls }).catch(() => (this.#takesInput = this.isRuled));
    if (!this.body || !agent) return;
    const wish = wishOf(agent, controls, move);
    if (!this.isRuled) this.#viewer.ask("command", commandOf(this.body, wish, controls));
    this.#prediction?.send({ seq: client.lastSeq, seconds: this.#nowSeconds, wish });
  }
}

/** @type {(player: Player) => [name: string, label: string][]} */
function buttonsOf({ hud, isRuled, body }) {
  const own = { walk: { a: "Jump" }, fly: { a: "Up", b: "Down" }, car: {} }[body?.def.agent?.move ?? "walk"];
  const labels = isRuled ? (hud.buttons ?? {}) : own;
  return Object.keys(BUTTON_KEYS).flatMap((name) =>
    labels[name] === undefined ? [] : [[name, describe(labels[name])]],
  );
}

/** @type {(player: Player, viewer: Viewer) => string} */
function helpOf(player, { client, world }) {
  const { seat, hud, isRuled, body } = player;
  if (world.ended || client.status?.replay || client.state !== "open") return "";
  if (seat === undefined)
    return isRuled && client.status?.role === "viewer" ? "Choose Play, at the top, to join in." : "";
  if (!body && !isRuled) return `No walker or car here has the owner "${seat}", so you have nothing to drive.`;
  const keys = /** @type {Record<string, string>} */ (BUTTON_KEYS);
  const buttons = buttonsOf(player).map(([name, label]) => `${keys[name].replace("Key", "")}: ${label}`);
  const goal = hud.help === undefined ? [] : [describe(hud.help)];
  return [...goal, "W A S D or arrows: move", ...buttons].join("  ·  ");
}

/** @type {(viewer: Viewer, address: Address) => void} */
export function addPlayer(viewer, address) {
  const { client, world } = viewer;
  const player = new Player(viewer);
  let [ownedIds, layout] = [/** @type {number[]} */ ([]), ""];

  client.on("welcome", ({ player: seat }) => {
    if (seat !== undefined && !client.hello.token) address.note({ player: seat });
  });
  client.on("state", () => player.restart());
  world.on("jump", () => player.restart());
  client.on("snapshot", (snapshot) => {
    ownedIds = snapshot.own?.map(({ id }) => id) ?? [];
    player.correct(snapshot);
  });
  onKeys(() => player.send(true));

  viewer.on("frame", () => {
    const owned = player.seat === undefined ? [] : ownedIds.flatMap((id) => world.bodies.get(id) ?? []);
    const body = owned.find(({ def }) => def.agent);
    if (body !== player.body) {
      if (viewer.followed === player.body?.id) viewer.followed = 0;
      player.take(body);
      if (body && !isMap(player.hud.camera)) viewer.followed = body.id;
    }
    viewer.driving = player.seat !== undefined && (player.isRuled || body !== undefined);
    player.send(false);
    player.predict();

    const [help, buttons] = [helpOf(player, viewer), buttonsOf(player)];
    const before = layout;
    layout = JSON.stringify([help, buttons, viewer.driving]);
    if (layout === before) return;
    setText(find("game-help"), help);
    find("game-help").hidden = help === "";
    find("touch").hidden = !viewer.driving;
    showTouchControls(buttons, () => player.send(true));
  });
}
