// usage: clients.js HOME OTHER, where HOME has the match "m". It prints "joined", and then HOME is to be killed.
import assert from "node:assert/strict";
import { connect } from "orrery-client";
import { launch, newPage, shown } from "../web/support/browser.js";
import { until } from "../web/support/daemon.js";

const [home, other] = process.argv.slice(2);
const browser = await launch();
const page = await newPage(browser, { viewport: { width: 160, height: 100 } });
await page.goto(`http://${home}/?bare`);
await shown(page);
const sent = await connect(other, { role: "player", match: "m", player: "ada" });
const { epoch, node } = sent.status ?? assert.fail();
assert.equal(sent.status?.address, undefined, "it is still relayed");
console.log("joined");

await until(() => sent.state !== "open");
const ack = await sent.command({ do: "steer", body: "ada", steer: [] });
assert.ok(ack.tick > 0 && sent.status && sent.status.epoch > epoch && sent.status.node !== node);
await page.waitForFunction((old) => {
  const { client } = /** @type {any} */ (globalThis).orrery;
  return client.state === "open" && client.status.epoch > old;
}, epoch);
assert.deepEqual(page.faults, []);
sent.close();
await browser.close();
