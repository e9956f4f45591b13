// Sounds a replay. Notes are scheduled a little ahead on the audio clock, so a busy page keeps its rhythm.

/** @import { Replay } from "../state.js" */
/** @import { Voice } from "./synth.js" */
import { currentLook, stopReplay } from "../looking.js";
import { INSTANT_S } from "../scene.js";
import { between } from "../series.js";
import { shownHistory, state } from "../state.js";
import { damp, strike } from "./synth.js";

const TICK_MS = 50;
/** A hidden tab is woken only once a second. */
const AHEAD_S = 1.2;

/** @type {Replay | null} */
let sounded = null;
let scheduledUntil = 0;
/** @type {Set<Voice>} */
const voices = new Set();

function schedule(/** @type {Replay} */ replay, /** @type {number} */ now) {
  const until = Math.min(now + AHEAD_S, replay.to);
  for (const { time, end, pitch, velocity } of between(shownHistory().bars, scheduledUntil, until)) {
    const voice = strike(pitch, velocity, Math.max(time - now, 0));
    damp(voice, Math.max(Math.min(end, replay.to) - now, 0));
    voices.add(voice);
    voice.tone.onended = () => voices.delete(voice);
  }
  scheduledUntil = until;
}

setInterval(() => {
  const { replay } = state;
  if (replay !== sounded) {
    for (const voice of voices) damp(voice);
    sounded = replay;
    scheduledUntil = (replay?.from ?? 0) - INSTANT_S;
  }
  if (!replay) return;
  const { time } = currentLook();
  if (time < replay.to) schedule(replay, time);
  else stopReplay();
}, TICK_MS);
