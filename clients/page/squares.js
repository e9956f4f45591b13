// Berger and Gang's display: a column for each beat, and a square for each unit, whose area is its activation.

/** @import { Beat } from "./frames" */
/** @import { Surface } from "./dom.js" */
import { INK, isBlack, PITCH_CLASSES } from "./words.js";

const MARGIN = 26;
const GAP = 8;

/** Outlines are what was heard and fills what was expected, so an empty outline is a surprise. */
export function drawSquares(/** @type {Surface} */ surface, /** @type {Beat[]} */ recent) {
  const pen = surface.clear();
  const last = recent.at(-1);
  if (!last) return;
  const pools = Object.entries(last.meter);
  const cell = (surface.height - 2 * GAP - 14) / (12 + pools.length);
  const columns = Math.floor((surface.width - MARGIN - GAP) / cell);
  const ahead = last.ahead.slice(0, 4);
  const beats = recent.slice(ahead.length - columns);
  const square = (/** @type {number} */ x, /** @type {number} */ y, /** @type {number} */ activation) => {
    const side = (cell - 3) * Math.sqrt(activation);
    return /** @type {const} */ ([x - side / 2, y - side / 2, side, side]);
  };
  const x = (/** @type {number} */ column) => MARGIN + (column + 0.5) * cell;
  const y = (/** @type {number} */ pitch) => 14 + (11.5 - pitch) * cell;
  const first = columns - ahead.length - beats.length;
  pen.font = "10px system-ui, sans-serif";
  pen.fillStyle = INK.quiet;
  pen.fillText("□ heard   ■ expected", MARGIN, 5);
  pen.fillText("ahead", x(columns - ahead.length) + GAP - cell / 2, 5);
  for (const [pitch, name] of PITCH_CLASSES.entries()) if (!isBlack(pitch)) pen.fillText(name, 0, y(pitch));
  pen.strokeStyle = INK.text;
  for (let pitch = 0; pitch < 12; pitch++) {
    for (const [index, beat] of beats.entries()) {
      pen.fillStyle = INK.harmony;
      pen.fillRect(...square(x(first + index), y(pitch), beat.expected[pitch]));
      if (beat.heard[pitch]) pen.strokeRect(...square(x(first + index), y(pitch), beat.heard[pitch]));
    }
    pen.fillStyle = `${INK.harmony}88`;
    for (const [step, harmony] of ahead.entries())
      pen.fillRect(...square(x(columns - ahead.length + step) + GAP, y(pitch), harmony[pitch]));
  }
  for (const [row, [name, units]] of pools.entries()) {
    const level = y(-1 - row) + GAP;
    pen.fillStyle = INK.quiet;
    pen.fillText(`in ${name}`, 0, level);
    pen.strokeStyle = INK.rule;
    pen.fillStyle = INK.glow;
    for (const [position, activation] of units.entries()) {
      pen.strokeRect(...square(x(1.3 * position), level, 1.3));
      pen.fillRect(...square(x(1.3 * position), level, activation));
    }
  }
}
