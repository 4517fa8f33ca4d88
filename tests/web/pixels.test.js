// The viewer's pixels against the ray caster of tests/pixels.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { cases, scenes, size } from "../pixels/cases.js";
import { expectedPixels } from "../pixels/reference.js";
import { writeScenes } from "../pixels/write.js";
import { launch, newPage, picture, shown } from "./support/browser.js";
import { file, folder, start } from "./support/daemon.js";

const named = (name) => cases.find((each) => each.name === name);
const onBodies = (pixels) => pixels.filter((pixel) => pixel[5] > 0);

test("the reference gives the colours that the formula's source gives", () => {
  const colourOf = (name) => onBodies(expectedPixels(named(name)))[0].slice(2, 5);
  const bytes = (colour) => colour.map((n) => Math.round(255 * n));
  assert.deepEqual(colourOf("a face turned to the light"), bytes([0.52, 0.26, 0.13]));
  assert.deepEqual(colourOf("a face turned away"), bytes([0.12, 0.06, 0.03]));
});

test("the coarse sphere tells lighting by vertex from lighting by pixel", () => {
  const byPixel = new Map(
    expectedPixels(named("a coarse sphere"), { perPixel: true }).map(([x, y, r]) => [`${x},${y}`, r]),
  );
  const differing = expectedPixels(named("a coarse sphere")).filter(
    ([x, y, r]) => Math.abs(r - byPixel.get(`${x},${y}`)) > 10,
  );
  assert.ok(differing.length > 50);
});

describe("every pixel is within 2/255", () => {
  const daemons = {};
  let browser, page;
  before(async () => {
    writeScenes(folder);
    for (const name of Object.keys(scenes))
      daemons[name] = await start("serve", join(folder, `${name}.json`), "--lockstep");
    browser = await launch();
    page = await newPage(browser, { viewport: size });
  });
  after(() => Promise.all([browser?.close(), ...Object.values(daemons).map((daemon) => daemon.stop())]));

  test("a JPEG map, on a level with no texture coordinates or normals", async () => {
    await page.goto("about:blank");
    await page.setContent("<body bgcolor=#c86432>");
    await page.screenshot({ path: join(folder, "rust.jpg"), quality: 100 });
    file("level.obj", "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nusemtl rust\nf 1 2 3 4\n");
    const light = { ambient: 0.2, diffuse: 0.5, direction: [0, -0.6, 0.8] };
    const scene = { light, materials: { rust: { base: "rust.jpg" } }, bodies: [{ mesh: "level.obj" }] };
    daemons.level = await start("serve", file("level.json", scene), "--lockstep");
    await page.goto(`${daemons.level.url}#bare`);
    await shown(page);
    const pixel = (await picture(page)).texel(size.width / 2, size.height / 2);
    [0xc8, 0x64, 0x32].forEach((n, i) => assert.ok(Math.abs(pixel[i] - n * (0.2 + 0.5 * 0.6)) <= 2, String(pixel)));
  });

  for (const each of cases) {
    test(each.name, async (context) => {
      await page.goto(`${daemons[each.scene].url}#bare&camera=${each.camera}`);
      await shown(page);
      const { texel } = await picture(page);
      const pixels = expectedPixels(each);
      const errors = pixels.map(([x, y, ...rgb]) =>
        Math.max(...[0, 1, 2].map((i) => Math.abs(texel(x, y)[i] - rgb[i]))),
      );
      const worst = pixels[errors.indexOf(Math.max(...errors))];
      assert.ok(onBodies(pixels).length >= 40);
      assert.ok(Math.max(...errors) <= 2, `expected ${worst}, and got ${texel(worst[0], worst[1])}`);
      assert.deepEqual(page.faults, []);
      context.diagnostic(`${pixels.length} pixels, the worst off by ${Math.max(...errors)}`);
    });
  }
});
