// The connection to the service, and what its frames do to the state.

/** @import { Frame, Hello, Level } from "./frames" */
import { address } from "./address.js";
import { History } from "./history.js";
import { subscribe } from "./listener-client.js";
import { hush, sound } from "./play/synth.js";
import { inControl, isHearing, state, update } from "./state.js";

const LATE_SOUND_S = 0.5;

function greet(/** @type {Hello} */ hello) {
  if (hello.zero !== state.live.hello?.zero) {
    update({ live: new History(), refusal: "", missed: 0 });
    if (!state.recording) update({ look: null, replay: null });
  }
  state.statuses = new Map(hello.statuses.map((status) => [status.source, status]));
}

function hearLevel(/** @type {Level} */ level) {
  hush();
  // Of two microphones, the one that was shown first stays.
  if (!isHearing() || state.level?.source === level.source) Object.assign(state, { level, levelAt: performance.now() });
}

export function receive(/** @type {Frame} */ frame) {
  if (frame.type === "hello") greet(frame);
  if (frame.type === "level") return hearLevel(frame);
  state.live.add(frame);
  if (frame.type === "error") state.refusal = `${frame.cause} (${frame.source})`;
  if (frame.at < (state.live.hello?.at ?? 0)) {
    if (frame.type === "sound") state.caughtUpAt = performance.now();
  } else if (frame.type === "status") {
    state.statuses.set(frame.source, frame);
  } else if (frame.type === "sound" && state.sound && !state.replay) {
    if (!frame.velocity || link.now() - frame.at < LATE_SOUND_S) sound(frame);
  }
}

/** A service that is still starting says how far it is. */
async function askWhy() {
  const health = await fetch("health").then(
    (response) => response.text(),
    () => "",
  );
  update({ starting: health.match(/^starting: (.*)/)?.[1] ?? "" });
}

export const link = subscribe({
  token: address.token,
  history: true,
  onFrame: receive,
  onGap({ missed }) {
    state.missed += missed;
  },
  onState(link) {
    update(link === "live" ? { link, starting: "" } : { link });
    if (link === "stale") askWhy();
  },
});

/** The stream's present. While the connection is lost, it stands at the last that was heard. */
export const now = () => Math.max(state.link === "live" ? link.now() : 0, state.live.end);

export const send = (/** @type {object} */ event) => inControl() && link.send(event);
