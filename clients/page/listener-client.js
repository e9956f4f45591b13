// Subscribe to a music-listener from any page:
//
//   import { subscribe } from "http://localhost:8765/listener-client.js";
//   subscribe({ types: ["moment"], onFrame: (frame) => console.log(frame) });

/** @import { Frame, Hello } from "./frames" */
/** @typedef {"connecting" | "live" | "stale"} LinkState */
/** @typedef {{ type: string, listener: string | null, missed: number }} Gap */

const PING_MS = 1000;
const STALE_MS = 4000;
/** Frames are not in strict order of time, so a little more is asked for than was missed. */
const OVERLAP_S = 1;
const RETRY_MS = { first: 250, longest: 3000 };

/** A `surprise` as a height: 1 for one event in 2, 3.3 for one in 10, and 10 for one in a thousand. */
export const rarity = (/** @type {number} */ surprise) => -Math.log2(Math.max(1 - surprise, 2 ** -45));

/**
 * Stays connected until `close` is called. A `hello` frame starts each connection.
 * @param {object} options
 * @param {(frame: Frame) => void} options.onFrame
 * @param {(gap: Gap) => void} [options.onGap] Frames were missed, in an outage or by reading too slowly.
 * @param {(state: LinkState) => void} [options.onState]
 * @param {string[]} [options.types] Only these frames.
 * @param {boolean} [options.history] Start with the piece so far, and fill in what an outage took, with no repeats.
 * @param {string} [options.url] The websocket. By default, that of the service that served this module.
 * @param {string | null} [options.token] Needed to play into a service that is open to a network.
 */
export function subscribe({ onFrame, onGap, onState, types, history, url, token }) {
  const address = new URL(url ?? "ws", import.meta.url);
  address.protocol = address.protocol.replace("http", "ws");
  if (types) address.searchParams.set("types", types.join(","));
  if (history) address.searchParams.set("history", "1");
  if (token) address.searchParams.set("token", token);

  /** @type {Map<string, number>} */
  const latest = new Map();
  /** @type {Map<string, number>} What `latest` held when this connection began. */
  let known = new Map();
  /** @type {WebSocket} */
  let socket;
  let zero = 0;
  let greetedAt = 0;
  let heardUntil = 0;
  let offset = 0;
  let retryMs = RETRY_MS.first;
  let retry = 0;
  let askedAt = 0;

  const link = {
    /** The last round trip to the service, in milliseconds. */
    latency: Number.NaN,
    /** The stream's clock, in seconds. */
    now: () => performance.now() / 1000 - offset,
    /** Sends an event, or bytes of MIDI. Returns false if there is no connection; nothing is queued. */
    send(/** @type {object} */ event) {
      if (socket.readyState !== WebSocket.OPEN) return false;
      socket.send(event instanceof ArrayBuffer ? event : JSON.stringify(event));
      return true;
    },
    close() {
      clearInterval(heartbeat);
      hangUp();
    },
  };

  function hangUp() {
    clearTimeout(retry);
    socket.onclose = socket.onmessage = null;
    socket.close();
    askedAt = 0;
  }

  function reconnect() {
    hangUp();
    onState?.("stale");
    retry = setTimeout(connect, retryMs * (0.5 + Math.random() / 2));
    retryMs = Math.min(2 * retryMs, RETRY_MS.longest);
  }

  function connect() {
    if (history && heardUntil) address.searchParams.set("since", String(zero + heardUntil - OVERLAP_S));
    socket = new WebSocket(address);
    socket.onclose = reconnect;
    socket.onmessage = ({ data }) => receive(JSON.parse(data));
  }

  function receive(/** @type {Frame} */ frame) {
    const behind = performance.now() / 1000 - frame.at;
    offset = frame.type === "hello" || frame.type === "pong" ? behind : Math.min(offset, behind);
    if (frame.type === "pong") {
      link.latency = performance.now() - askedAt;
      askedAt = 0;
      return;
    }
    if (frame.type === "hello") greet(frame);
    else if (!isNews(frame)) return;
    onFrame(frame);
  }

  function greet(/** @type {Hello} */ hello) {
    if (hello.zero !== zero) {
      latest.clear(); // A restarted service counts from the start again.
      heardUntil = 0;
    }
    [zero, greetedAt, known] = [hello.zero, hello.at, new Map(latest)];
    retryMs = RETRY_MS.first;
    onState?.("live");
  }

  /** Counts the frame, and reports any that were missed before it. */
  function isNews(/** @type {Frame} */ frame) {
    const stream = `${frame.type} ${frame.listener}`;
    if (history && frame.at <= greetedAt && frame.seq <= (known.get(stream) ?? -1)) return false;
    const last = latest.get(stream) ?? frame.seq;
    if (frame.seq > last + 1)
      onGap?.({ type: frame.type, listener: frame.listener ?? null, missed: frame.seq - last - 1 });
    latest.set(stream, Math.max(last, frame.seq));
    heardUntil = Math.max(heardUntil, frame.at);
    return true;
  }

  // A pulled cable closes nothing, so only an unanswered ping shows it.
  const heartbeat = setInterval(() => {
    if (askedAt && performance.now() - askedAt > STALE_MS) reconnect();
    else if (!askedAt && link.send({ type: "ping" })) askedAt = performance.now();
  }, PING_MS);
  onState?.("connecting");
  connect();
  return link;
}
