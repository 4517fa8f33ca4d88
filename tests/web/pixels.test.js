// The viewer's pixels against the ray caster of tests/pixels.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { cases, scenes, size } from "../pixels/cases.js";
import { chunk, png } from "../pixels/png.js";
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

  /** The colours of the left and the right of a box's face, which has this image as its map. */
  async function halvesOf(name, bytes) {
    writeFileSync(join(folder, name), bytes);
    const bodies = [{ box: [1, 1, 1], motion: "static", material: "map" }];
    const scene = { light: { ambient: 1, diffuse: 0 }, materials: { map: { base: name } }, bodies };
    daemons[name] = await start("serve", file("halves.json", scene), "--lockstep");
    await page.goto(`${daemons[name].url}#bare&camera=0,0,0,0,0,3.5`);
    await shown(page);
    const { texel } = await picture(page);
    const colourAt = (side) => texel(size.width / 2 + (side * size.height) / 4, size.height / 2).slice(0, 3);
    return [-1, 1].map((side) => colourAt(side).map((channel) => Math.round(channel / 51)));
  }
  const halves = (width, height, lastAlpha = 255) => {
    const alphaOf = (y) => (y === height - 1 ? lastAlpha : 255);
    return png({ width, height, texel: (x, y) => (x < width / 2 ? [255, 0, 0, alphaOf(y)] : [0, 0, 255, 255]) });
  };
  const RED_AND_BLUE = [
    [5, 0, 0],
    [0, 0, 5],
  ];

  test("an image is not turned by its EXIF data", async () => {
    const upsideDown = Buffer.from("4d4d002a00000008" + "0001" + "011200030000000100030000" + "00000000", "hex");
    const inserted = (bytes, at, ...more) => Buffer.concat([bytes.subarray(0, at), ...more, bytes.subarray(at)]);
    assert.deepEqual(await halvesOf("turned.png", inserted(halves(8, 8), 33, chunk("eXIf", upsideDown))), RED_AND_BLUE);

    await page.goto("about:blank");
    await page.setContent("<html style='background: linear-gradient(to right, #f00 50%, #00f 50%); height: 100%'>");
    await page.screenshot({ path: join(folder, "plain.jpg"), quality: 100 });
    const header = Buffer.from([0xff, 0xe1, 0, upsideDown.length + 8, ...Buffer.from("Exif\0\0")]);
    const jpeg = inserted(readFileSync(join(folder, "plain.jpg")), 2, header, upsideDown);
    assert.deepEqual(await halvesOf("turned.jpg", jpeg), RED_AND_BLUE);
  });

  test("one translucent row makes a map translucent, however far down it is", async () => {
    const isTranslucent = (name) => page.evaluate((it) => globalThis.orrery.assets.isTranslucent(it), name);
    for (const alpha of [255, 254]) {
      await halvesOf(`tall${alpha}.png`, halves(8, 600, alpha));
      assert.equal(await isTranslucent(`tall${alpha}.png`), alpha < 255);
    }
  });

  test("an image that is larger than the device's textures is shrunk", async (context) => {
    const usual = page;
    page = await newPage(browser, { viewport: size });
    context.after(() => page.close().then(() => (page = usual)));
    await page.addInitScript(() => {
      const { getParameter, texImage2D, MAX_TEXTURE_SIZE } = WebGL2RenderingContext.prototype;
      Object.assign(WebGL2RenderingContext.prototype, {
        getParameter(name) {
          return name === MAX_TEXTURE_SIZE ? 2048 : getParameter.call(this, name);
        },
        texImage2D(...given) {
          if (!(given.at(-1).width > 2048)) texImage2D.apply(this, given);
        },
      });
    });
    assert.deepEqual(await halvesOf("wide.png", halves(4096, 4)), RED_AND_BLUE);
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
