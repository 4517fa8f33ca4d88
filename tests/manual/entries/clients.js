// The examples in C, JavaScript, Python and HTML. A fragment is given the least that makes it a program.
import assert from "node:assert/strict";
import { once } from "node:events";
import { launch, newPage } from "../../web/support/browser.js";
import { until } from "../../web/support/daemon.js";
import { GROUND } from "./scenes.js";

const CC = "cc -Wall -Werror main.c -o main";
// Debian's msgpack is for the system's Python, which may not be the first on the path.
const PYTHON = "$(python3 -c 'import msgpack' 2>/dev/null && echo python3 || echo /usr/bin/python3)";

function serveGround(reader) {
  reader.save("ground.json", { bodies: [GROUND] });
  return reader.start("orrery serve ground.json");
}

/** Gives a function for all that a program has printed so far. */
function outputOf(child) {
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  return () => output;
}

export const clients = {
  "docs/library.md": {
    async "examples/embed.c"(text, reader) {
      await reader.type(text);
      assert.match(reader.printed, /^(tick \d+: landed[^]*a ray meets body 2 [^]*hash \w{16}\n)\1$/);
    },
    async "orr_command commands[]"(text, reader) {
      const source = `#include <orrery.h>
        int main(void) {
            orr_world *world = orr_world_create();
            orr_body_def ball = orr_default_body();
            ball.shape = (orr_shape){ORR_SPHERE, .radius = 0.4F};
            for (; ball.position[0] < 7; ball.position[0]++, ball.name = ball.position[0] == 1 ? "crate" : 0)
                orr_world_add(world, &ball, 0);
            ${text}
            orr_body_state crate;
            return outcomes[0].error.status || outcomes[1].error.status || !orr_world_body(world, 2, &crate) ||
                   crate.velocity[1] < 1;
        }`;
      reader.save("main.c", source);
      await reader.run(`${CC} -Ilib/include build/liborrery.a -lyajl -lm && ./main`);
    },
  },

  "proto/c/README.md": {
    async "examples/watch.c"(text, reader) {
      await reader.start("orrery serve shooter");
      await reader.type(text);
      assert.match(reader.printed, /^tick \d+: body \d+ is at /m);
    },
    // It fires once it has drawn something, and the kick then ends its loop.
    async "fire_was_pressed"(text, reader) {
      reader.save("game.lua", "function on_input(player, input) world.set_props { [input.data] = player } end");
      reader.save("game.json", { rules: "game.lua", bodies: [{ sphere: 1, motion: "static" }] });
      await reader.start("orrery serve game.json");
      const source = `#include <orrery/client.h>
        #include <stdio.h>
        #include <unistd.h>
        static int drawn, fired;
        static void draw(const orr_posed *body) { drawn += body->id > 0; }
        static int fire_was_pressed(void) { return usleep(5000), drawn && !fired++; }
        int main(void) { ${reader.addressed(text)} }`;
      reader.save("main.c", source);
      await reader.run(`${CC} $(pkg-config --cflags --libs .local/lib/pkgconfig/orrery-client.pc)`);
      const admin = await reader.connect({ role: "admin" });
      const game = reader.spawn("./main");
      const [output, closed] = [outputOf(game), once(game, "close")];
      await admin.request("kick", { player: await until(() => admin.world.props.fire), reason: "time for bed" });
      assert.deepEqual(await closed, [0, null]);
      assert.match(output(), /time for bed/);
    },
  },

  "proto/python/README.md": {
    async "import orrery"(text, reader) {
      await serveGround(reader);
      reader.save("main.py", reader.addressed(text));
      assert.match(await reader.run(`PYTHONPATH=proto/python ${PYTHON} main.py`), /^fell 5 m by tick \d+\n$/);
    },
    async "vector_env.py"(text, reader) {
      await reader.type(text.replace("/usr/bin/python3", PYTHON));
      assert.match(reader.printed, /[1-9]\d* walkers arrived in 64 matches/);
    },
  },

  "proto/js/README.md": {
    async "import { connect }"(text, reader) {
      await serveGround(reader);
      reader.save("main.mjs", reader.addressed(text));
      const script = reader.spawn(`'${process.execPath}' main.mjs`);
      const output = outputOf(script);
      await until(() => /^\d+ \[ 0, [0-4]\.\d+, 0 \]$/m.test(output()) || script.exitCode !== null);
      assert.ok(script.kill(), output());
    },
    async importmap(text, reader) {
      const script = `import { connect } from "orrery-client";
        document.title = (await connect(location.host)).status.match;`;
      reader.save("www/index.html", `<link rel="icon" href="data:,">${text}<script type="module">${script}</script>`);
      await reader.start("orrery serve maze --www www");
      const browser = await launch();
      try {
        const page = await newPage(browser);
        await page.goto(`http://${reader.address}/`);
        await until(async () => page.faults.length > 0 || (await page.title()) === "maze");
        assert.deepEqual(page.faults, []);
      } finally {
        await browser.close();
      }
    },
  },
};
