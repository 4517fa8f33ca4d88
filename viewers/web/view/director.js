// Moves the camera when the user does not: frames a new match, and follows a body.
import { headingOf } from "../play/prediction.js";
import { find } from "../ui/dom.js";
import { checkedPose, wrapAngle } from "./camera.js";
import { boundsOf, eachCorner } from "./measure.js";

/** @import {Body} from "orrery-client" */
/** @import {Pose} from "./camera.js" */
/** @import {Piece} from "../render/batch.js" */
/** @import {Address} from "../ui/address.js" */
/** @import {Viewer} from "../viewer.js" */

/** The camera closes on a body that it starts to follow with this time constant, and then keeps exactly to it. */
const CATCH_UP_SECONDS = 0.15;
const CHASE_SECONDS = 0.35;
/** It follows from so many times the distance at which the body would fill the picture. */
const FOLLOWING_ROOM = 3;
/** Low enough to show the horizon, and so the road ahead. */
const FOLLOWING_PITCH = 0.3;
/** Rules set their props and spawn their bodies in the first ticks. */
const SETTLED_TICK = 2;

/** @type {(viewer: Viewer, pieces: Piece[]) => Pose} */
function framing({ camera, scenery: { origin } }, pieces) {
  const { low, high } = boundsOf(pieces, origin) ?? { low: [0, 0, 0], high: [0, 2, 0] };
  const centre = low.map((n, axis) => (n + high[axis]) / 2);
  return camera.framing(centre, (visit) => eachCorner(pieces, origin, visit));
}

/** @param {Viewer} viewer */
function opening(viewer) {
  const everything = () => viewer.scenery.visible().flatMap(({ pieces }) => pieces);
  return checkedPose(viewer.world.props.hud?.camera) ?? framing(viewer, everything());
}

/** @param {Viewer} viewer */
function addFollowing(viewer) {
  const { camera, world, scenery } = viewer;
  /** @type {Body | undefined} */
  let followed;
  let gap = [0, 0, 0];

  /** @param {Body} body */
  function begin(body) {
    gap = camera.target.map((n, axis) => n - body.position[axis]);
    scenery.update(camera);
    const distance = FOLLOWING_ROOM * framing(viewer, scenery.piecesOf(body)).distance;
    if (camera.distance > 1.5 * distance) camera.glideTo({ distance, pitch: Math.min(camera.pitch, FOLLOWING_PITCH) });
  }

  viewer.on("frame", (seconds) => {
    if (!viewer.assets.ready) return;
    const body = world.bodies.get(viewer.followed);
    if (body && body !== followed) begin(body);
    followed = body;
    const isPressed = String(body !== undefined && body === viewer.selected);
    if (find("follow").ariaPressed !== isPressed) find("follow").ariaPressed = isPressed;
    if (!body) return;
    gap = gap.map((n) => (Math.abs(n) < 1e-4 ? 0 : n * Math.exp(-seconds / CATCH_UP_SECONDS)));
    camera.set({ target: body.position.map((n, axis) => n + gap[axis]) });
    // A driver's camera swings in behind the car as it moves.
    if (!viewer.driving || body.def.agent?.move !== "car" || Math.hypot(...body.velocity) < 0.5) return;
    const behind = -headingOf(body.rotation) - Math.PI / 2;
    const turn = wrapAngle(behind - camera.yaw) * (1 - Math.exp(-seconds / CHASE_SECONDS));
    camera.set({ yaw: wrapAngle(camera.yaw + turn) });
  });
  find("follow").onclick = () => {
    const id = viewer.selected?.id ?? 0;
    viewer.followed = viewer.followed === id ? 0 : id;
  };
}

/** @type {(viewer: Viewer, address: Address) => void} */
export function addDirector(viewer, address) {
  const { client, world, camera, assets } = viewer;
  /** The match that was last opened, whether a snapshot of the present one has come, and the view that was given. */
  let [opened, hasSnapshot, provisional] = [/** @type {unknown} */ (undefined), false, ""];

  function showLinkedView() {
    const [x, y, z, yaw, pitch, distance] = address.get("camera")?.split(",").map(Number) ?? [];
    const pose = checkedPose({ target: [x, y, z], yaw, pitch, distance });
    if (pose) camera.set(pose);
    const body = world.bodies.get(Number(address.get("body")));
    if (body) viewer.select(body);
    return pose !== null;
  }

  client.on("welcome", ({ match }) => {
    hasSnapshot = false;
    if (match === opened) return;
    viewer.followed = 0;
    viewer.select(null);
  });
  world.on("jump", () => (hasSnapshot = true));
  let linked = "";
  address.onChange(() => {
    const before = linked;
    linked = `${address.get("camera")} ${address.get("body")}`;
    if (linked !== before && client.status?.match === opened) showLinkedView();
  });
  viewer.on("frame", () => {
    if (!client.status || !hasSnapshot || !assets.ready) return;
    const isNew = client.status.match !== opened;
    if (!isNew && (provisional !== String(camera) || world.tick < SETTLED_TICK)) return;
    opened = client.status.match;
    viewer.scenery.update(camera);
    const isLinked = showLinkedView();
    if (!isLinked) camera.set(opening(viewer));
    provisional = !isLinked && world.tick < SETTLED_TICK ? String(camera) : "";
    viewer.redraw();
  });
  find("frame").onclick = () => {
    viewer.followed = 0;
    camera.glideTo(opening(viewer));
  };
  addFollowing(viewer);
}
