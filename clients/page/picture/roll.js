// The piano roll: every note that sounded, under the melody and what is expected of it.

/** @import { Bar } from "../history.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Band, View } from "./view.js" */
/** @typedef {{ y: (pitch: number) => number, row: number }} Staff A semitone is `row` pixels high. */
import { address } from "../address.js";
import { INK } from "../colours.js";
import { barsBetween } from "../scene.js";
import { latest } from "../series.js";
import { C_MAJOR, isBlack, noteName } from "../spelling.js";
import { drawExpectation } from "./glow.js";
import { CHORD_WINDOW_S, drawMelody } from "./melody.js";

const LEAST_RANGE = 26;
const JUMP_S = 1;

const range = { low: 52, high: 84, edge: 0 };

/** Widens quickly and narrows slowly, so that the picture does not pump. After a jump in time it fits at once. */
function fit(/** @type {number[]} */ pitches, /** @type {number} */ edge) {
  if (!pitches.length) return;
  const [lowest, highest] = [Math.min(...pitches) - 2, Math.max(...pitches) + 2];
  const spare = Math.max(0, LEAST_RANGE - (highest - lowest)) / 2;
  const [low, high] = [lowest - spare, highest + spare];
  const [quick, slow] = Math.abs(edge - range.edge) > JUMP_S ? [1, 1] : [0.2, 0.01];
  range.low += (low - range.low) * (low < range.low ? quick : slow);
  range.high += (high - range.high) * (high > range.high ? quick : slow);
  range.edge = edge;
}

function drawStaff(/** @type {View} */ view, /** @type {Staff} */ { y, row }) {
  for (let pitch = Math.max(0, Math.ceil(range.low)); pitch <= Math.min(range.high, 127); pitch++) {
    if (!isBlack(pitch)) view.box("#ffffff06", 0, y(pitch) - row / 2, view.width, row - 0.5);
  }
}

/** Those that began a surprising moment are lit. @param {View} view @param {Staff} staff @param {Bar[]} bars @param {Scene} scene */
function drawBars(view, { y, row }, bars, { history }) {
  for (const { time, end, pitch } of bars) {
    const moment = latest(history.notable, time);
    const lit = moment && time - moment.time < CHORD_WINDOW_S && moment.pitches.includes(pitch);
    const width = Math.max(view.x(Math.min(end, view.to)) - view.x(time) - 1, 2);
    view.box(lit ? INK.lit : INK.dim, view.x(time), y(pitch) - 0.3 * row, width, Math.max(0.6 * row, 2));
  }
}

function nameOctaves(/** @type {View} */ view, /** @type {Staff} */ { y }) {
  for (let pitch = 12 * Math.ceil((range.low + 0.5) / 12); pitch < range.high - 0.5; pitch += 12)
    view.write(noteName(pitch, C_MAJOR), 0.4 * view.em, y(pitch), INK.quiet, 0.85);
}

/** Returns where the melody's notes were drawn. */
export function drawRoll(/** @type {View} */ view, /** @type {Band} */ band, /** @type {Scene} */ scene) {
  const bars = barsBetween(scene.history, view.from, view.to);
  const pitches = new Set([...bars, ...scene.guesses.slice(0, 3)].map(({ pitch }) => pitch));
  fit([...pitches], view.to);
  const row = (band.bottom - band.top) / (range.high - range.low + 1);
  const staff = { row, y: (/** @type {number} */ pitch) => band.bottom - (pitch - range.low + 0.5) * row };
  return view.within(band, () => {
    if (!address.overlay) drawStaff(view, staff);
    drawBars(view, staff, bars, scene);
    drawExpectation(view, staff, scene);
    const melody = drawMelody(view, staff, scene);
    nameOctaves(view, staff);
    return melody;
  });
}
