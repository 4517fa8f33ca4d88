// Someone who follows one page of the manual, in an empty folder with the checkout's parts at hand.
//
// Shell lines run as they are written, but for their addresses: a daemon is given a free port on loopback, and its
// clients are pointed there. A line that is in none of the lists below fails, so none can reach a default port.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { connect } from "orrery-client";
import { DEADLINE_MS, folder, listening, program } from "../web/support/daemon.js";
import { root } from "./pages.js";

const DEFAULT_ADDRESS = "127.0.0.1:7700";

const DAEMON = /^(build\/)?orrery (serve|replay)\b/;
/** Each with what comes before the daemon's address, at the end of the line. */
const CLIENTS = [
  [/^orrery ctl /, "--connect"],
  [/ examples\/vector_env\.py$/, ""],
];
const OTHERS = [
  /^(build\/)?orrery (bench|check|cut|diff|export|generate|info|new|path|run|token|verify) /,
  /^(cc|openssl rand|make install-client) /,
  /^\.\/watch 127\.0\.0\.1:7700$/,
];

/** Lines that are not run, and why. */
const LEFT_OUT = [
  [/^make setup\b/, "installs system packages; references.test.js checks its targets"],
  [/^make bench/, "a benchmark, which takes minutes; references.test.js checks its target"],
  [/^make test/, "runs other tests; references.test.js checks its targets"],
  [/^orrery .* --nats /, "needs NATS servers; tests/cluster runs its own, and references.test.js checks the flags"],
  [/^make pin /, "rewrites the checkout; references.test.js checks its targets"],
  [/^sudo/, "changes the system; tests/packaging/test_service.py checks the unit"],
  [/^(npm|pip) /, "needs a registry; tests/packaging/test_install.py does it offline"],
  [/^wine /, "needs Wine; tests/d3d11/wine/viewer.test.js runs the viewer"],
];

const linesOf = (script) =>
  script
    .replaceAll("\\\n", "")
    .split("\n")
    .map((line) => line.replace(/(^|\s+)# .*/, "").trim())
    .filter(Boolean);

export class Reader {
  folder = mkdtempSync(join(folder, "reader-"));
  /** All that the shell has shown. */
  printed = "";
  linesRun = 0;
  /** @type {{line: string, reason: string}[]} */
  leftOut = [];
  #daemons = [];
  #clients = [];
  #options;

  constructor() {
    const build = dirname(program);
    symlinkSync(build, this.path("build"));
    for (const name of ["examples", "lib", "node_modules", "proto"]) symlinkSync(join(root, name), this.path(name));
    const PATH = [build, process.env.PATH].join(delimiter);
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("ORRERY_"));
    const env = { ...Object.fromEntries(inherited), PATH, PYTHONDONTWRITEBYTECODE: "1" };
    this.#options = { cwd: this.folder, env, timeout: DEADLINE_MS };
  }

  /** Of the daemon that was started last. */
  get address() {
    return this.#daemons.at(-1).address;
  }

  path(name) {
    return join(this.folder, name);
  }

  /** Text or bytes as they are, and anything else as JSON. */
  save(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    const isPlain = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(this.path(name), isPlain ? content : JSON.stringify(content));
  }

  append(name, text) {
    appendFileSync(this.path(name), text);
  }

  /** Points a program's text at the daemon. */
  addressed(text) {
    return text.includes(DEFAULT_ADDRESS) ? text.replaceAll(DEFAULT_ADDRESS, this.address) : text;
  }

  /** Runs any command, and gives what it printed. */
  async run(command, status = 0) {
    const { error, stdout } = await new Promise((done) =>
      execFile("sh", ["-c", `exec 2>&1; ${command}`], this.#options, (error, stdout) => done({ error, stdout })),
    );
    assert.equal(error ? error.code : 0, status, `${command}\n${stdout}`);
    this.printed += stdout;
    return stdout;
  }

  spawn(command) {
    return spawn("sh", ["-c", `exec ${command}`], { ...this.#options, stdio: ["ignore", "pipe", "pipe"] });
  }

  /** Starts a daemon, which lasts as long as the page. */
  async start(command) {
    const anywhere = command.replace(/ --listen \S+/, "");
    this.#daemons.push(await listening(this.spawn(`${anywhere} --listen 127.0.0.1:0`)));
  }

  async connect(hello) {
    const client = await connect(this.address, hello, { reconnect: false });
    this.#clients.push(client);
    return client;
  }

  /** Steps a scene, and gives the last line of its trace, which has every event. */
  async simulate(scene, ticks, flags = "") {
    const printed = await this.run(`orrery run ${scene} --ticks ${ticks} --every ${ticks} --trace trace ${flags}`);
    assert.doesNotMatch(printed, /warning/);
    return JSON.parse(readFileSync(this.path("trace"), "utf8").trim().split("\n").at(-1));
  }

  /** Types in the lines of a block. */
  async type(script) {
    for (const line of linesOf(script)) {
      const reason = LEFT_OUT.find(([pattern]) => pattern.test(line))?.[1];
      if (reason) this.leftOut.push({ line, reason });
      else await this.#typeLine(line);
    }
  }

  async #typeLine(line) {
    this.linesRun++;
    assert.doesNotMatch(line, /:\/\/|--connect/, "a line that names another server must be left out");
    const client = CLIENTS.find(([pattern]) => pattern.test(line));
    if (client) return this.run(`${line} ${client[1]} ${this.address}`);
    if (DAEMON.test(line)) return line.endsWith("&") ? this.start(line.slice(0, -1)) : this.#visit(line);
    const isKnown = OTHERS.some((pattern) => pattern.test(line));
    assert.ok(isKnown, `tests/manual/reader.js does not know whether this line is safe to run: ${line}`);
    const inCheckout = line.replace(/^make /, `make -C '${root}' BUILD='${relative(root, dirname(program))}' `);
    return this.run(this.addressed(inCheckout).replaceAll("$HOME", this.folder));
  }

  /** A daemon in the foreground: its reader opens the viewer's address, and then presses Ctrl-C. */
  async #visit(line) {
    await this.start(line);
    const daemon = this.#daemons.pop();
    assert.match(await (await fetch(daemon.url)).text(), /<title>Orrery/);
    assert.equal(await daemon.stop("SIGINT"), 0, line);
  }

  async leave() {
    for (const client of this.#clients) client.close();
    await Promise.all(this.#daemons.map((daemon) => daemon.stop()));
  }
}
