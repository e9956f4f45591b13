// The curves under the roll, each with its scale, its name and its value at the time being looked at.

/** @import { Moment } from "../frames" */
/** @import { Scene } from "../scene.js" */
/** @import { Band, View } from "./view.js" */
/** @typedef {(value: number) => number} Scale The y of a value. */
/**
 * @typedef {object} Lane
 * @property {string} title
 * @property {string} colour
 * @property {number} weight Its share of the height.
 * @property {number} top The highest value that fits.
 * @property {[number, string][]} ticks
 * @property {(scene: Scene) => string} reading
 * @property {(view: View, y: Scale, scene: Scene) => void} draw
 */
import { FULL_RARITY, INK, shade } from "../colours.js";
import { rarity } from "../listener-client.js";
import { between } from "../series.js";
import { isDoubtful, NOTABLE, oneIn, outcome, rareness } from "../words.js";

const LONGEST_STEP_S = 2;
const FADE_S = 0.6;
const WORTH_A_TAIL = 0.7;

const figure = (/** @type {number | undefined} */ value) => value?.toFixed(1) ?? "–";

/** @type {Record<string, Lane>} */
export const LANES = {
  surprise: {
    title: "Surprise",
    colour: INK.surprise,
    weight: 2.2,
    top: FULL_RARITY,
    ticks: [10, 100, 1000].map((odds) => [Math.log2(odds), oneIn(1 / odds)]),
    reading: ({ moment }) => (moment ? rareness(moment.surprise) : "–"),
    draw: drawMoments,
  },
  ic: {
    title: "Melody surprise",
    colour: INK.melody,
    weight: 1,
    top: 13,
    ticks: [[10, "10 bits"]],
    reading: ({ note }) => `IC ${figure(note?.ic)} bits`,
    draw: drawNotes,
  },
  entropy: {
    title: "Melody uncertainty",
    colour: INK.glow,
    weight: 1,
    top: 5.2,
    ticks: [[4, "4 bits"]],
    reading: ({ note }) => `entropy ${figure(note?.entropy)} bits`,
    draw: (view, y, { opinions }) => drawSteps(view, y, INK.glow, opinions.notes, (note) => note.entropy),
  },
  dre: {
    title: "Harmony surprise",
    colour: INK.harmony,
    weight: 1,
    top: 5.2,
    ticks: [[4, "4"]],
    reading: ({ beat }) => `DRE ${figure(beat?.dre)}`,
    draw: drawBeats,
  },
};

/** @param {View} view @param {Scale} y @param {Moment} moment */
function drawTail(view, y, { time, surprise }) {
  const { pen } = view;
  const [x, end] = [view.x(time), view.x(Math.min(time + FADE_S, view.to))];
  pen.globalAlpha = 0.22;
  pen.beginPath();
  pen.moveTo(x, y(rarity(surprise)));
  pen.quadraticCurveTo(x + (end - x) / 5, y(0), end, y(0));
  pen.lineTo(x, y(0));
  pen.fill();
  pen.globalAlpha = 1;
}

/** Each moment is a stem. A high one fades away, and a notable one has a head. @param {View} view @param {Scale} y @param {Scene} scene */
function drawMoments(view, y, { history }) {
  const { pen, em } = view;
  for (const moment of between(history.moments, view.from - FADE_S, view.to)) {
    const [x, top] = [view.x(moment.time), y(rarity(moment.surprise))];
    view.box(shade(moment.surprise), x, top, em / 5, y(0) - top + 1);
    if (moment.surprise >= WORTH_A_TAIL) drawTail(view, y, moment);
    if (moment.surprise < NOTABLE) continue;
    pen.beginPath();
    pen.arc(x + em / 10, top, em / 3.5, 0, 2 * Math.PI);
    pen.fill();
  }
}

/** Dashes are the other listeners' answers to the same notes. @param {View} view @param {Scale} y @param {Scene} scene */
function drawNotes(view, y, { history, opinions }) {
  const width = view.em / 5;
  for (const note of between(opinions.notes, view.from, view.to)) {
    const colour = isDoubtful(note) ? INK.dim : INK.melody;
    view.box(colour, view.x(note.time), y(note.ic), width, y(0) - y(note.ic) + 1);
  }
  for (const other of history.listeners.values()) {
    for (const note of other === opinions ? [] : between(other.notes, view.from, view.to))
      view.box(INK.text, view.x(note.time) - 1, y(note.ic), width + 2, 1.5);
  }
}

/** A surprise gets a ring once it has been re-read, and words where there is room. @param {View} view @param {Scale} y @param {Scene} scene */
function drawBeats(view, y, { opinions }) {
  const { pen, em } = view;
  drawSteps(view, y, INK.harmony, opinions.beats, (beat) => beat.dre);
  let free = view.right;
  for (const hindsight of between(opinions.hindsights, view.from, view.to).reverse()) {
    const [x, words, lasting] = [view.x(hindsight.time), outcome(hindsight), hindsight.reading !== "passing"];
    pen.fillStyle = lasting ? INK.text : INK.night;
    pen.strokeStyle = INK.text;
    pen.beginPath();
    pen.arc(x, y(hindsight.dre), em / 4, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
    if (x + em + view.measure(words, 0.85) < free)
      view.write(words, x + em / 2, y(Math.min(hindsight.dre, 4)), lasting ? INK.text : INK.quiet, 0.85);
    free = x;
  }
}

/**
 * @template {{ time: number }} T
 * @param {View} view @param {Scale} y @param {string} colour @param {T[]} series @param {(point: T) => number} value
 */
function drawSteps(view, y, colour, series, value) {
  const { pen } = view;
  const points = between(series, view.from - LONGEST_STEP_S, view.to);
  let end = Number.NaN;
  pen.beginPath();
  for (const [index, point] of points.entries()) {
    if (point.time !== end) pen.moveTo(view.x(point.time), y(0));
    const following = points[index + 1]?.time;
    end = Math.min(following ?? view.to, point.time + LONGEST_STEP_S);
    pen.lineTo(view.x(point.time), y(value(point)));
    pen.lineTo(view.x(end), y(value(point)));
    if (end !== following) pen.lineTo(view.x(end), y(0));
  }
  pen.fillStyle = `${colour}26`;
  pen.strokeStyle = colour;
  pen.lineWidth = 1.3;
  pen.fill();
  pen.stroke();
}

/** @param {View} view @param {Band} band @param {Lane} lane @param {Scene} scene */
export function drawLane(view, { top, bottom }, lane, scene) {
  const { em, right } = view;
  const y = (/** @type {number} */ value) => bottom - 2 - (bottom - top - 6) * Math.min(value / lane.top, 1);
  view.box(INK.rule, 0, top, view.width, 1);
  for (const [value] of lane.ticks) view.box("#ffffff14", 0, y(value), right, 1);
  lane.draw(view, y, scene);
  for (const [value, label] of lane.ticks) view.write(label, 0.4 * em, y(value), INK.quiet, 0.85);
  const middle = (top + bottom) / 2;
  const size = lane.weight > 1 ? 1.25 : 1;
  view.write(lane.title, right + 0.6 * em, middle - 0.5 * size * em, lane.colour, size);
  view.write(lane.reading(scene), right + 0.6 * em, middle + 0.65 * size * em, INK.quiet, 0.9 * size);
}
