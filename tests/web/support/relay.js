// A TCP relay in front of a daemon, which a test can make fail as networks do.
import { once } from "node:events";
import { connect, createServer } from "node:net";

export async function startRelay(address) {
  const [host, port] = address.split(":");
  const sockets = new Set();
  /** While one of these is true, what goes that way is lost. */
  const drops = { up: false, down: false };
  const server = createServer((near) => {
    const far = connect(Number(port), host);
    for (const [from, to, way] of [
      [near, far, "up"],
      [far, near, "down"],
    ]) {
      sockets.add(from.setNoDelay());
      from.on("data", (bytes) => drops[way] || to.write(bytes));
      from.on("close", () => to.destroy()).on("error", () => {});
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  /** Breaks every connection, and lets new ones work. */
  function cut() {
    for (const socket of sockets) socket.destroy();
    sockets.clear();
    drops.up = drops.down = false;
  }
  const own = `127.0.0.1:${server.address().port}`;
  return { address: own, url: `http://${own}/`, drops, cut, stop: () => (cut(), void server.close()) };
}
