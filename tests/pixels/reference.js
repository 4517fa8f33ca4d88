// The picture of viewers/README.md, worked out by casting rays in doubles. It shares no code with either viewer.
import { images, scenes, size } from "./cases.js";
import { add, cross, dot, meet, subtract, times, trianglesOf, unit } from "./geometry.js";

const saturate = (n) => Math.min(1, Math.max(0, n));
const mix = (a, b, t) => a.map((n, i) => n + (b[i] - n) * t);
const product = (...colours) => colours.reduce((a, b) => a.map((n, i) => n * b[i]));
const rgba = (value) => (typeof value === "number" ? [value, value, value, 1] : [...value, 1].slice(0, 4));
const weighted = (values, weights) => values.map((value, i) => times(value, weights[i])).reduce(add);

function mipmaps({ width, height, texel }) {
  const texels = Array.from({ length: width * height }, (_, i) => texel(i % width, Math.floor(i / width)));
  const wrap = (n, count) => ((n % count) + count) % count;
  const at = (x, y) => texels[wrap(y, height) * width + wrap(x, width)];
  if (width === 1) return [{ width, at }];
  const mean = (x, y) =>
    mix(
      mix(at(2 * x, 2 * y), at(2 * x + 1, 2 * y), 0.5),
      mix(at(2 * x, 2 * y + 1), at(2 * x + 1, 2 * y + 1), 0.5),
      0.5,
    );
  return [{ width, at }, ...mipmaps({ width: width / 2, height: height / 2, texel: mean })];
}

/** A square map at uv, where one pixel spans `footprint` of it. */
function sample(levels, [u, v], footprint) {
  const bilinear = ({ width, at }) => {
    const [x, y] = [u * width - 0.5, v * width - 0.5];
    const [column, row] = [Math.floor(x), Math.floor(y)];
    const along = (r) => mix(at(column, r), at(column + 1, r), x - column);
    return times(mix(along(row), along(row + 1), y - row), 1 / 255);
  };
  const level = Math.min(levels.length - 1, Math.max(0, Math.log2(footprint * levels[0].width)));
  return mix(bilinear(levels[Math.floor(level)]), bilinear(levels[Math.ceil(level)]), level % 1);
}

function defaultMaps(body) {
  const grey = (value) => mipmaps({ width: 128, height: 128, texel: (x, y) => [...Array(3).fill(value(x, y)), 255] });
  const detail = grey(
    (x, y) => 124 + Number((((BigInt(128 * y + x + 1) * 40503n) ** 2n * 2654435761n) % 2n ** 32n) >> 29n),
  );
  const checker = (side, shade) => grey((x, y) => ((Math.floor(x / side) + Math.floor(y / 64)) % 2 ? shade : 255));
  if (body.box || body.plane)
    return {
      base: checker(64, 236),
      dark: grey((x, y) => Math.min(255, 205 + 17 * Math.min(x, y, 127 - x, 127 - y))),
      detail,
    };
  const visor = () => grey((x, y) => (x >= 48 && x < 80 && y >= 28 && y < 50 ? 60 : 255));
  return {
    base: body.agent ? visor() : checker(32, 190),
    dark: grey((x, y) => 255 - Math.floor((y * y) / 400)),
    detail,
  };
}

function defaultColour(body, id) {
  if (body.plane) return [0.66, 0.7, 0.74];
  const index = body.kind ? [...Buffer.from(body.kind)].reduce((a, b) => a + b) : id;
  const hex = "F2643F 3F9BF2 F7BE3B 45C486 A77BF3 F277A8 35C4D4 A5CE4A".split(" ")[index % 8];
  return times([...Buffer.from(hex, "hex")], 1 / 255);
}

function surfaceOf(scene, body, id) {
  const given = scene.materials[body.material] ?? {};
  const material = Array.isArray(given) ? { color: given } : given;
  const constant = (value) => ({ width: 1, height: 1, texel: () => times(rgba(value), 255) });
  const map = (value) => mipmaps(typeof value === "string" ? images[value] : constant(value));
  const { base, dark = 1, detail = 0.5 } = material;
  const triangles = trianglesOf(body, material.tile ?? 2);
  const centre = body.position ?? [0, 0, 0];
  return {
    maps: base ? { base: map(base), dark: map(dark), detail: map(detail) } : defaultMaps(body),
    colour: rgba(material.color ?? (base ? 1 : defaultColour(body, id))),
    ambient: rgba(material.ambient ?? scene.light.ambient),
    isGround: Boolean(body.plane),
    triangles,
    centre,
    radius: Math.max(...triangles.flat().map(({ position }) => Math.hypot(...subtract(position, centre)))),
  };
}

/** The surfaces along a ray, the nearest first. */
function cast(surfaces, origin, ray) {
  const near = surfaces.filter(({ centre, radius }) => Math.hypot(...cross(subtract(centre, origin), ray)) <= radius);
  return near
    .flatMap((surface) => {
      for (const triangle of surface.triangles) {
        const hit = meet(origin, ray, triangle);
        if (hit && hit.distance > 0 && Math.min(...hit.weights) >= -1e-9) return [{ surface, triangle, ...hit }];
      }
      return [];
    })
    .sort((a, b) => a.distance - b.distance);
}

function lens([x, y, z, yaw, pitch, distance]) {
  const back = [Math.cos(pitch) * Math.sin(yaw), Math.sin(pitch), Math.cos(pitch) * Math.cos(yaw)];
  const right = unit(cross([0, 1, 0], back));
  const up = cross(back, right);
  const focal = size.height / 2 / Math.tan(Math.PI / 8);
  const rayAt = (column, row) =>
    unit(weighted([right, up, back], [column - size.width / 2, size.height / 2 - row, -focal]));
  return { eye: add([x, y, z], times(back, distance)), rayAt };
}

/**
 * Gives a function from a point of the picture to its colour, in 255ths, and the surfaces that it shows.
 * `blur` scales the footprint that picks a mipmap. `perPixel` lights the wrong way, to show that a case can tell.
 */
export function painter({ scene: name, camera }, { perPixel = false } = {}) {
  const scene = scenes[name];
  const surfaces = scene.bodies.map((body, i) => surfaceOf(scene, body, i + 1));
  const toLight = times(unit(scene.light.direction), -1);
  const { eye, rayAt } = lens(camera);

  function shade({ surface, triangle, weights, distance }, x, y, blur) {
    const lightAt = (normal) => add(surface.ambient, times(rgba(scene.light.diffuse), saturate(dot(toLight, normal))));
    const normals = triangle.map((corner) => corner.normal);
    const light = perPixel ? lightAt(unit(weighted(normals, weights))) : weighted(normals.map(lightAt), weights);
    const uvAt = (shares) =>
      weighted(
        triangle.map((corner) => corner.uv),
        shares,
      );
    const step = (ray) => Math.hypot(...subtract(uvAt(meet(eye, ray, triangle)?.weights ?? [9, 9, 9]), uvAt(weights)));
    const footprint = blur * Math.max(step(rayAt(x + 1, y)), step(rayAt(x, y + 1)));
    const [map, dark, detail] = Object.values(surface.maps).map((levels) => sample(levels, uvAt(weights), footprint));
    const base = product(map, surface.colour);
    const point = add(eye, times(rayAt(x, y), distance));
    const shadowed =
      surface.isGround &&
      cast(
        surfaces.filter((each) => !each.isGround),
        point,
        toLight,
      ).length > 0;
    const rgb = times(product(base.slice(0, 3), dark, detail, light), 2).map(saturate);
    return { rgb: shadowed ? product(rgb, [0.62, 0.65, 0.72]) : rgb, alpha: base[3] };
  }

  return (x, y, blur = 1) => {
    const t = saturate(2.5 * rayAt(x, y)[1]);
    const hits = cast(surfaces, eye, rayAt(x, y));
    const colour = hits.reduceRight(
      (behind, hit) => {
        const { rgb, alpha } = shade(hit, x, y, blur);
        return mix(behind, rgb, alpha);
      },
      mix([0.8, 0.86, 0.92], [0.36, 0.56, 0.86], t * (2 - t)),
    );
    return { colour: times(colour, 255), shows: hits.map((hit) => surfaces.indexOf(hit.surface) + 1) };
  };
}

/**
 * Rows of [x, y, r, g, b, id of the nearest body or 0], on a grid. A graphics API leaves the exact place of an edge
 * and the exact mipmap open, so pixels that depend on either are left out. The sky is thinned.
 */
export function expectedPixels(pixelCase, options) {
  const paint = painter(pixelCase, options);
  const pixels = [];
  for (let y = 1; y < size.height; y += 5) {
    for (let x = 1; x < size.width; x += 5) {
      const { colour, shows } = paint(x + 0.5, y + 0.5);
      if (shows.length === 0 && (x % 4 || y % 4)) continue;
      const steady = [
        [0.4, 0.45, 0.7],
        [0.6, 0.55, 1.4],
      ].every(([dx, dy, blur]) => paint(x + dx, y + dy, blur).colour.every((n, i) => Math.abs(n - colour[i]) < 0.8));
      if (steady) pixels.push([x, y, ...colour.map(Math.round), shows[0] ?? 0]);
    }
  }
  return pixels;
}
