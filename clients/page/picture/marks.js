// What is marked along the time axis: the clock, beats, pieces, triggers, gaps and the reasons for surprises.

/** @import { Moment } from "../frames" */
/** @import { Scene } from "../scene.js" */
/** @import { Band, View } from "./view.js" */
import { INK } from "../colours.js";
import { between } from "../series.js";
import { forAudience } from "../state.js";
import { clock } from "../words.js";

const LABEL_EMS = 5;

/** Beats, with a brighter line for each bar. */
export function drawGrid(/** @type {View} */ view, /** @type {Band} */ band, /** @type {Scene} */ { opinions }) {
  for (const { time, position } of between(opinions.beats, view.from, view.to))
    view.box(position === 1 ? "#ffffff1a" : "#ffffff08", view.x(time), band.top, 1, view.height);
}

/** @param {View} view @param {Band} band @param {Scene} scene */
export function drawAxis(view, { top, bottom }, { history }) {
  const { em } = view;
  const middle = (top + bottom) / 2;
  const step = Math.ceil((LABEL_EMS * em) / view.pixelsPerSecond);
  view.box(INK.rule, 0, top, view.width, 1);
  for (const piece of history.pieces.filter(({ time, end }) => time <= view.to && end >= view.from)) {
    const first = step * Math.max(0, Math.floor((view.from - piece.time) / step));
    for (let second = first; piece.time + second <= Math.min(piece.end, view.to); second += step) {
      const x = view.x(piece.time + second);
      view.box(INK.quiet, x, top, 1, em / 2);
      if (x + 3 * em < view.x(Math.min(piece.end, view.to)))
        view.write(clock(second), x + 0.3 * em, middle + 1, INK.quiet, 0.85);
    }
    if (piece.end <= view.to) drawFlag(view, piece.end, "end of the piece", top, INK.quiet);
  }
  for (const { time, label } of between(history.triggers, view.from, view.to))
    drawFlag(view, time, `▲ ${label}`, top - 1.2 * em, INK.surprise);
  view.write("time in the piece", view.right + 0.6 * em, middle + 1, INK.quiet, 0.85);
}

/** @param {View} view @param {number} time @param {string} label @param {number} foot @param {string} colour */
function drawFlag(view, time, label, foot, colour) {
  const x = view.x(time);
  for (let y = foot - 1.4 * view.em; y < view.height; y += 10) view.box(colour, x, y, 1, 4);
  view.write(label, x - view.measure(label, 0.85) - 4, foot - 0.8 * view.em, colour, 0.85);
}

/** @param {View} view @param {Band} band @param {Scene} scene */
export function drawGaps(view, { top }, { history }) {
  for (const { time, end } of forAudience() ? [] : history.gaps) {
    if (end < view.from || time > view.to) continue;
    const left = view.x(Math.max(time, view.from));
    const width = Math.max(view.x(Math.min(end, view.to)) - left, 2);
    view.box("#9aa5c433", left, top, width, view.height);
    view.write("not received", left + (width - view.measure("not received")) / 2, top + view.em);
  }
}

/** Each hangs on its moment's line like a flag. Where there is no room for all, the chosen one and the best are written. */
export function drawReasons(/** @type {View} */ view, /** @type {Band} */ band, /** @type {Scene} */ scene) {
  const { em } = view;
  const rank = (/** @type {Moment} */ { time, surprise }) => (time === scene.chosen ? 2 : surprise);
  const [middle, foot] = [band.top + 0.8 * em, band.top + 1.5 * em];
  /** @type {{ left: number, right: number }[]} */
  const taken = [];
  for (const { time, why } of between(scene.history.notable, view.from, view.to).sort((a, b) => rank(b) - rank(a))) {
    const [x, width] = [view.x(time), view.measure(why ?? "")];
    const isFree = (/** @type {number} */ side) =>
      side + width <= view.right + 1 && taken.every((other) => side > other.right || side + width < other.left);
    const left = [Math.max(x - width, 0), x].find(isFree) ?? (taken.length ? undefined : 0);
    view.box(`${INK.surprise}55`, x, left === undefined ? band.bottom : foot, 1, view.height);
    if (left === undefined) continue;
    taken.push({ left: left - em, right: left + width + em });
    view.box(`${INK.surprise}88`, left, foot, width, 1);
    view.write(why ?? "", left, middle, INK.surprise);
  }
}
