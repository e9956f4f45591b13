// The melody's notes, coloured by surprise.

/** @import { Answer } from "../opinions.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Staff } from "./roll.js" */
/** @import { View } from "./view.js" */
/** @typedef {{ x: number, y: number, width: number, note: Answer }} Spot */
import { INK, shade } from "../colours.js";
import { between } from "../series.js";
import { isDoubtful, NOTABLE } from "../words.js";
import { halo } from "./glow.js";

const LONGEST_MELODY_S = 2;
const JOINED_S = 1.2;
export const CHORD_WINDOW_S = 0.05;
const FLARE = halo("255,216,77");

/** @param {View} view @param {Staff} staff @param {Scene} scene @param {number} thickness @returns {Spot[]} */
function place(view, staff, { history, opinions }, thickness) {
  const notes = between(opinions.notes, view.from - LONGEST_MELODY_S, view.to);
  return notes.map((note, index) => {
    const near = between(history.bars, note.time - CHORD_WINDOW_S, note.time + CHORD_WINDOW_S);
    const bar = near.findLast(({ pitch }) => pitch === note.pitch);
    const end = Math.min(bar?.end ?? view.to, notes[index + 1]?.time ?? view.to, note.time + LONGEST_MELODY_S);
    const x = view.x(note.time);
    return { x, y: staff.y(note.pitch), width: Math.max(view.x(end) - x - 1, thickness), note };
  });
}

function drawThread(/** @type {View} */ { pen }, /** @type {Spot[]} */ spots) {
  pen.strokeStyle = "#8fa6e033";
  pen.beginPath();
  for (const [index, { x, y, width, note }] of spots.entries()) {
    const joined = index > 0 && note.time - spots[index - 1].note.time < JOINED_S;
    pen[joined ? "lineTo" : "moveTo"](x + 2, y);
    pen.lineTo(x + width, y);
  }
  pen.stroke();
}

/** A ring marks what was expected instead. @param {View} view @param {Staff} staff @param {Spot} spot @param {number} radius */
function drawFlare({ pen, em, to }, staff, { x, y, note }, radius) {
  const centre = x + radius;
  const size = 2.2 * em * (1 + 2 * Math.exp(2.5 * (note.time - to)));
  pen.globalAlpha = 0.6;
  pen.drawImage(FLARE, centre - size, y - size, 2 * size, 2 * size);
  const instead = note.guesses[0]?.pitch ?? note.pitch;
  if (instead !== note.pitch) {
    pen.strokeStyle = INK.glow;
    pen.beginPath();
    pen.arc(centre, staff.y(instead), radius, 0, 2 * Math.PI);
    pen.moveTo(centre, staff.y(instead) + Math.sign(instead - note.pitch) * radius);
    pen.lineTo(centre, y);
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

/** A note that may not be the melody is hollow. */
export function drawMelody(/** @type {View} */ view, /** @type {Staff} */ staff, /** @type {Scene} */ scene) {
  const { pen } = view;
  const thickness = Math.min(Math.max(staff.row, 6), 1.2 * view.em);
  const spots = place(view, staff, scene, thickness);
  pen.lineWidth = 1.3;
  drawThread(view, spots);
  for (const spot of spots) {
    const { x, y, width, note } = spot;
    if (note.surprise >= NOTABLE && !isDoubtful(note)) drawFlare(view, staff, spot, thickness / 2);
    pen.strokeStyle = shade(note.surprise);
    pen.fillStyle = isDoubtful(note) ? INK.night : pen.strokeStyle;
    pen.beginPath();
    pen.roundRect(x, y - thickness / 2, width, thickness, thickness / 2);
    pen.fill();
    if (isDoubtful(note)) pen.stroke();
  }
  return spots;
}
