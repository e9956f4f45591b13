// A plain struck-string sound, for what the listener hears and for replays.

/** @import { Sound } from "../frames" */
/** @typedef {{ tone: OscillatorNode, level: GainNode }} Voice */
import { HEARING_S, isHearing } from "../state.js";

const MAX_VOICES = 48;
const LONGEST_S = 10;

function open() {
  const audio = new AudioContext();
  const out = new DynamicsCompressorNode(audio);
  const gate = new GainNode(audio);
  out.connect(gate).connect(audio.destination);
  return { audio, out, gate, wave: new PeriodicWave(audio, { imag: [0, 1, 0.42, 0.2, 0.1, 0.05, 0.02] }) };
}

/** @type {ReturnType<typeof open> | undefined} */
let instrument;
/** @type {Map<number, Voice>} The live notes, by pitch. */
const held = new Map();

/** A browser lets sound start only from a click or a key. */
export function wake() {
  instrument ??= open();
  instrument.audio.resume();
  if (isHearing()) hush();
  return instrument;
}

/** A microphone would hear the page, which would then play what was heard. It is timed so as to work in a hidden tab. */
export function hush() {
  if (!instrument) return;
  const { audio, gate } = instrument;
  gate.gain.cancelScheduledValues(0);
  gate.gain.setValueAtTime(0, audio.currentTime);
  gate.gain.setValueAtTime(1, audio.currentTime + HEARING_S);
}

/** @param {number} pitch @param {number} velocity @param {number} delay In seconds. @returns {Voice} */
export function strike(pitch, velocity, delay = 0) {
  const { audio, out, wave } = instrument ?? wake();
  const start = audio.currentTime + delay;
  const tone = new OscillatorNode(audio, { periodicWave: wave, frequency: 440 * 2 ** ((pitch - 69) / 12) });
  const level = new GainNode(audio, { gain: 0 });
  level.gain.setTargetAtTime(0.25 * (velocity / 127) ** 1.5, start, 0.002);
  level.gain.setTargetAtTime(0, start + 0.02, 0.7 * 2 ** ((60 - pitch) / 30));
  tone.connect(level).connect(out);
  tone.start(start);
  tone.stop(start + LONGEST_S);
  return { tone, level };
}

export function damp(/** @type {Voice} */ { tone, level }, delay = 0) {
  const end = tone.context.currentTime + Math.min(delay, LONGEST_S) + 0.025;
  level.gain.cancelScheduledValues(end);
  level.gain.setTargetAtTime(0, end, 0.04);
  tone.stop(end + 0.4);
}

function release(/** @type {number} */ pitch) {
  const voice = held.get(pitch);
  if (voice) damp(voice);
  held.delete(pitch);
}

export function sound(/** @type {Sound} */ { pitch, velocity, drum }) {
  if (drum) return;
  release(pitch);
  if (!velocity) return;
  if (held.size >= MAX_VOICES) release([...held.keys()][0]);
  held.set(pitch, strike(pitch, velocity));
}
