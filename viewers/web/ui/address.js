// The page's #fragment says what to join and how to show it. So a reload, a link and the Back button all work.

/** @import {Client, Hello} from "orrery-client" */

/** @typedef {Record<string, string | null | undefined>} Settings null or undefined removes a key */

const DEFAULT_RATE = 30;
const TOKEN_KEY = "orrery token";
/** The keys that go into the hello. */
const JOINING = ["match", "role", "player", "team", "rate", "tick"];

/** @type {(base: string, settings: Settings) => string} */
function fragment(base, settings) {
  const keys = new URLSearchParams(base.slice(1));
  for (const [key, value] of Object.entries(settings)) {
    if (typeof value === "string") keys.set(key, value);
    else keys.delete(key);
  }
  return `#${keys.toString().replaceAll("%2C", ",")}`;
}

export class Address {
  /** @type {(() => void)[]} */
  #listeners = [];
  #client;
  #joined = "";
  /** @type {string | undefined} */
  #token;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /** @param {string} key */
  get(key) {
    return new URLSearchParams(location.hash.slice(1)).get(key);
  }

  /** @param {() => void} listener called at the start, and when the user goes to another address */
  onChange(listener) {
    this.#listeners.push(listener);
  }

  start() {
    addEventListener("hashchange", () => this.#follow());
    this.#follow();
  }

  /**
   * Goes to another address, as a link would.
   * @param {Settings} settings
   */
  go(settings) {
    history.pushState(null, "", fragment(location.hash, settings));
    this.#follow();
  }

  /**
   * Notes what has already happened.
   * @param {Settings} settings
   */
  note(settings) {
    history.replaceState(null, "", fragment(location.hash, settings));
    this.#joined = this.#joining();
  }

  /**
   * A link for someone else, and so with no token, role or seat.
   * @param {Settings} settings
   */
  link(settings) {
    return new URL(fragment("", settings), location.href).href;
  }

  /** @param {string} [token] replaces the one that this tab holds */
  join(token) {
    this.#keepToken(token);
    const text = (/** @type {string} */ key) => this.get(key) ?? undefined;
    const role = /** @type {Hello["role"]} */ (text("role"));
    const tick = text("tick");
    const hello = {
      match: text("match"),
      role,
      token: this.#token,
      rate: Number(text("rate") ?? DEFAULT_RATE),
      ...(role === "player" && { player: text("player"), team: text("team") }),
      ...(tick !== undefined && { tick: Number(tick), paused: true }),
    };
    this.#joined = this.#joining();
    // The client's state says what became of it.
    this.#client.join(hello).catch(() => {});
  }

  /** A token is kept for this tab only, and out of the address and the history. @param {string | undefined} token */
  #keepToken(token) {
    this.#token = token ?? this.#token;
    try {
      if (token !== undefined) sessionStorage.setItem(TOKEN_KEY, token);
      this.#token = sessionStorage.getItem(TOKEN_KEY) || undefined;
    } catch {
      // With storage blocked, it lasts until the page is reloaded.
    }
  }

  #joining() {
    return JSON.stringify(JOINING.map((key) => this.get(key)));
  }

  #follow() {
    const token = this.get("token") ?? undefined;
    if (token !== undefined) this.note({ token: null });
    if (token !== undefined || this.#joining() !== this.#joined) this.join(token);
    for (const listener of this.#listeners) listener();
  }
}
