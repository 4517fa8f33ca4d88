// usage: node tests/web/screenshot.js URL WIDTH HEIGHT FILE.png
// Saves the picture that the viewer draws at a URL, which may end in #bare&tick=90&camera=0,1,0,0.6,0.5,20.
import { writeFileSync } from "node:fs";
import { png } from "../pixels/png.js";
import { launch, newPage, picture, shown } from "./support/browser.js";

const [url, width, height, path] = process.argv.slice(2);
const browser = await launch();
try {
  const page = await newPage(browser, { viewport: { width: Number(width), height: Number(height) } });
  await page.goto(url);
  await shown(page);
  writeFileSync(path, png(await picture(page)));
  if (page.faults.length > 0) throw new Error(page.faults.join("\n"));
} finally {
  await browser.close();
}
