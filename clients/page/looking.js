// Moving about in time: pausing, scrolling, choosing a moment and replaying it.

/** @import { Look } from "./state.js" */
import { now } from "./link.js";
import { INSTANT_S } from "./scene.js";
import { next } from "./series.js";
import { shownHistory, shownListener, state, update } from "./state.js";

/** The notes of one onset, and its beat, have all come by then. */
const ONSET_S = 0.06;
const LEAD_IN_S = 4;
const LEAD_OUT_S = 2;

const still = (/** @type {number} */ time) => ({ time, edge: time });
export const latestTime = () => state.recording?.history.end ?? now();

/** @returns {Look} */
export function currentLook() {
  const { replay } = state;
  if (!replay) return state.look ?? still(latestTime());
  return still(Math.min(replay.from + (performance.now() - replay.began) / 1000, replay.to));
}

export const goLive = () => update({ look: null, replay: null, recording: null });

export const pause = () => update({ look: still(currentLook().time), replay: null });

/** Past the present, it is live again. */
export function lookAt(/** @type {number} */ time) {
  if (time >= latestTime() && !state.recording) goLive();
  else update({ look: still(Math.min(Math.max(time, shownHistory().start - 1), latestTime())), replay: null });
}

export const scroll = (/** @type {number} */ seconds) => lookAt(currentLook().edge + seconds);

/** Looks just late enough to take in the whole onset, and never so late as the next. */
function choose(/** @type {number} */ chosen, /** @type {number} */ edge, /** @type {{ time: number }[][]} */ lists) {
  const ends = lists.map((list) => (next(list, chosen)?.time ?? Number.POSITIVE_INFINITY) - INSTANT_S);
  const time = Math.min(chosen + ONSET_S, ...ends);
  update({ look: { time, edge: Math.max(edge, time), chosen }, replay: null });
}

/** With an `edge`, the picture stays where it is. */
export function chooseMoment(/** @type {number} */ time, edge = time + LEAD_OUT_S) {
  choose(time, edge, [shownHistory().moments]);
}

export function chooseNote(/** @type {number} */ time, /** @type {number} */ edge) {
  choose(time, edge, [shownHistory().moments, shownHistory().of(shownListener()).notes]);
}

/** The seconds around what is chosen, or else everything from here on. */
export function startReplay() {
  const look = currentLook();
  const began = performance.now();
  if (look.chosen === undefined) update({ replay: { from: look.time, to: latestTime(), began, afterwards: null } });
  else {
    const from = Math.max(look.chosen - LEAD_IN_S, shownHistory().start - 0.2);
    update({ replay: { from, to: look.chosen + LEAD_OUT_S, began, afterwards: look } });
  }
}

export const stopReplay = () => update({ look: state.replay?.afterwards ?? currentLook(), replay: null });

export function togglePause() {
  if (state.replay) stopReplay();
  else if (state.recording) startReplay();
  else if (state.look) goLive();
  else pause();
}
