// The expectation, glowing ahead of the music.

/** @import { Scene } from "../scene.js" */
/** @import { Staff } from "./roll.js" */
/** @import { View } from "./view.js" */
import { INK } from "../colours.js";
import { guessWords } from "../words.js";

const NAMED_GUESSES = 3;
const FADE = [
  [0, 1],
  [0.3, 0.55],
  [0.65, 0.14],
  [1, 0],
];

/** A round light, 128 pixels wide. */
export function halo(/** @type {string} */ redGreenBlue) {
  const image = Object.assign(document.createElement("canvas"), { width: 128, height: 128 });
  const pen = /** @type {CanvasRenderingContext2D} */ (image.getContext("2d"));
  const fade = pen.createRadialGradient(64, 64, 0, 64, 64, 64);
  for (const [stop, alpha] of FADE) fade.addColorStop(stop, `rgba(${redGreenBlue},${alpha})`);
  pen.fillStyle = fade;
  pen.fillRect(0, 0, 128, 128);
  return image;
}

const GLOW = halo("127,227,255");
/** Each pitch's probability, as it eases towards the latest. */
const shown = new Float32Array(128);

export function drawExpectation(/** @type {View} */ view, /** @type {Staff} */ staff, /** @type {Scene} */ scene) {
  const { pen, right, em } = view;
  const { y, row } = staff;
  const { guesses, key } = scene;
  const room = Math.max(view.width - right - 6 * em, 2 * em);
  const reach = (/** @type {number} */ pitch) => room * Math.sqrt(shown[pitch]);
  for (let pitch = 0; pitch < shown.length; pitch++) shown[pitch] *= 0.7;
  for (const { pitch, probability } of guesses) shown[pitch] += 0.3 * probability;
  pen.fillStyle = "#d9f7ff";
  for (const [pitch, probability] of shown.entries()) {
    if (probability < 0.002) continue;
    pen.globalAlpha = Math.min(1, 1.3 * Math.sqrt(probability));
    pen.drawImage(GLOW, 64, 0, 64, 128, right, y(pitch) - 2 * row, 1.6 * reach(pitch), 4 * row);
    pen.beginPath();
    pen.roundRect(right, y(pitch) - 0.22 * row, reach(pitch), 0.44 * row, [0, row, row, 0]);
    pen.fill();
  }
  pen.globalAlpha = 1;
  for (const [rank, guess] of guesses.slice(0, NAMED_GUESSES).entries()) {
    const crowded = guesses.slice(0, rank).some((other) => Math.abs(other.pitch - guess.pitch) * row < em);
    if (crowded || guess.probability < 0.02) continue;
    view.write(guessWords(guess, key), right + reach(guess.pitch) + 0.5 * em, y(guess.pitch), INK.text);
  }
}
