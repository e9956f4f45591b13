// Berger and Gang's display: a column for each beat, and a square for each unit, whose area is its activation.

/** @import { Surface } from "../dom.js" */
/** @import { Beat } from "../frames" */
import { INK } from "../colours.js";
import { C_MAJOR, className, isBlack } from "../spelling.js";

/** It is drawn at this height, and scaled to fit. */
const HEIGHT = 172;
const MARGIN = 16;
const GAP = 8;
const LINE = 15;
const BEATS_AHEAD = 4;

/** @param {number} x @param {number} y @param {number} cell @param {number} activation */
function square(x, y, cell, activation) {
  const side = (cell - 3) * Math.sqrt(activation);
  return /** @type {const} */ ([x - side / 2, y - side / 2, side, side]);
}

/** Outlines are what was heard and fills what was expected, so an empty outline is a surprise. */
export function drawSquares(/** @type {Surface} */ surface, /** @type {Beat[]} */ recent) {
  const pen = surface.clear();
  const last = recent.at(-1);
  if (!last || !surface.height) return;
  const zoom = surface.height / HEIGHT;
  const [width, cell] = [surface.width / zoom, (HEIGHT - 2 * LINE - GAP) / 12];
  pen.scale(zoom, zoom);
  const ahead = last.ahead.slice(0, BEATS_AHEAD);
  const columns = Math.floor((width - MARGIN - GAP) / cell) - BEATS_AHEAD;
  const beats = recent.slice(-columns);
  const x = (/** @type {number} */ column) => MARGIN + (columns + column + 0.5) * cell;
  const y = (/** @type {number} */ pitch) => LINE + (11.5 - pitch) * cell;
  pen.font = "11px system-ui, sans-serif";
  pen.fillStyle = INK.quiet;
  pen.fillText("□ heard   ■ expected, on each beat", 0, 6);
  pen.fillText("ahead", width - pen.measureText("ahead").width - 4, 6);
  pen.strokeStyle = INK.text;
  for (let pitch = 0; pitch < 12; pitch++) {
    pen.fillStyle = INK.quiet;
    if (!isBlack(pitch)) pen.fillText(className(pitch, C_MAJOR), 0, y(pitch));
    pen.fillStyle = INK.harmony;
    for (const [index, { expected, heard }] of beats.entries()) {
      pen.fillRect(...square(x(index - beats.length), y(pitch), cell, expected[pitch]));
      if (heard[pitch]) pen.strokeRect(...square(x(index - beats.length), y(pitch), cell, heard[pitch]));
    }
    pen.fillStyle = `${INK.harmony}88`;
    for (const [step, harmony] of ahead.entries())
      pen.fillRect(...square(x(step) + GAP, y(pitch), cell, harmony[pitch]));
  }
  drawMeter(pen, last, HEIGHT - LINE / 2);
}

/** One box for each beat of each meter's bar. */
function drawMeter(/** @type {CanvasRenderingContext2D} */ pen, /** @type {Beat} */ beat, /** @type {number} */ y) {
  let x = 0;
  const write = (/** @type {string} */ text) => {
    pen.fillStyle = INK.quiet;
    pen.fillText(text, x, y);
    x += pen.measureText(text).width + 4;
  };
  write("Counting");
  pen.strokeStyle = INK.dim;
  for (const [name, units] of Object.entries(beat.meter)) {
    write(`in ${name}`);
    pen.fillStyle = INK.glow;
    for (const activation of units) {
      pen.strokeRect(...square(x + 5, y, 13, 1));
      pen.fillRect(...square(x + 5, y, 13, activation));
      x += 12;
    }
    x += GAP;
  }
}
