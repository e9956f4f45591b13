// Subscribe to a music-listener from any page:
//
//   import { subscribe } from "http://localhost:8765/listener-client.js";
//   subscribe({ types: ["note"], onFrame: (frame) => console.log(frame) });

/** @import { Frame } from "./frames" */
/** @typedef {"connecting" | "live" | "stale"} LinkState */
/** @typedef {{ type: string, listener: string | null, missed: number }} Gap */

const PING_MS = 1000;
const STALE_MS = 4000;
const RETRY_MS = { first: 250, longest: 3000 };

/**
 * Stays connected until `close` is called. A `hello` frame starts each connection.
 * @param {object} options
 * @param {(frame: Frame) => void} options.onFrame
 * @param {(gap: Gap) => void} [options.onGap] Frames were missed, in an outage or by reading too slowly.
 * @param {(state: LinkState) => void} [options.onState]
 * @param {string[]} [options.types] Only these frames.
 * @param {string} [options.url] The websocket. By default, that of the service that served this module.
 * @param {string | null} [options.token] Needed to play into a service that is open to a network.
 */
export function subscribe({ onFrame, onGap, onState, types, url, token }) {
  const address = new URL(url ?? "ws", import.meta.url);
  address.protocol = address.protocol.replace("http", "ws");
  if (types) address.searchParams.set("types", types.join(","));
  if (token) address.searchParams.set("token", token);

  /** @type {Map<string, number>} */
  const latest = new Map();
  /** @type {WebSocket} */
  let socket;
  let zero = 0;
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
    if (frame.type === "hello") {
      if (frame.zero !== zero) latest.clear(); // A restarted service counts from the start again.
      zero = frame.zero;
      retryMs = RETRY_MS.first;
      onState?.("live");
    }
    const stream = `${frame.type} ${frame.listener}`;
    const last = latest.get(stream) ?? frame.seq;
    if (frame.seq > last + 1)
      onGap?.({ type: frame.type, listener: frame.listener ?? null, missed: frame.seq - last - 1 });
    latest.set(stream, Math.max(last, frame.seq));
    onFrame(frame);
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
