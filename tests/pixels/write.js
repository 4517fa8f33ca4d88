// usage: node tests/pixels/write.js FOLDER
// Writes the pixel cases' scenes and files, and cases.json: a list of {name, scene, camera, width, height, pixels}.
// Each of `pixels` starts [x, y, r, g, b], with y from the top. A viewer must come within 2 of each channel.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { cases, images, models, scenes, size } from "./cases.js";
import { png } from "./png.js";
import { expectedPixels } from "./reference.js";

function obj(triangles) {
  const corner = ({ position, normal, uv }) => `v ${position.join(" ")}\nvt ${uv.join(" ")}\nvn ${normal.join(" ")}\n`;
  return triangles.map((corners) => `${corners.map(corner).join("")}f -3/-3/-3 -2/-2/-2 -1/-1/-1\n`).join("");
}

export function writeScenes(folder) {
  mkdirSync(folder, { recursive: true });
  for (const [name, image] of Object.entries(images)) writeFileSync(join(folder, name), png(image));
  for (const [name, triangles] of Object.entries(models)) writeFileSync(join(folder, name), obj(triangles));
  for (const [name, scene] of Object.entries(scenes))
    writeFileSync(join(folder, `${name}.json`), JSON.stringify(scene));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const folder = process.argv[2];
  writeScenes(folder);
  const listed = cases.map((each) => ({ ...each, scene: `${each.scene}.json`, ...size, pixels: expectedPixels(each) }));
  writeFileSync(join(folder, "cases.json"), JSON.stringify(listed));
}
