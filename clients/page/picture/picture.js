// The main picture: the roll, and under it the curves, on one time axis.

/** @import { Scene } from "../scene.js" */
/** @import { Spot } from "./melody.js" */
/** @import { Band } from "./view.js" */
import { address } from "../address.js";
import { INK } from "../colours.js";
import { byId, Surface } from "../dom.js";
import { drawLane, LANES } from "./lanes.js";
import { drawAxis, drawGaps, drawGrid, drawReasons } from "./marks.js";
import { drawRoll } from "./roll.js";
import { View } from "./view.js";

const AXIS_EMS = 1.5;
const REASONS_EMS = 1.9;
const showsRoll = address.panels.includes("roll");
const lanes = address.panels.filter((name) => Object.hasOwn(LANES, name));

export const surface = new Surface("timeline");

/** Where things were last drawn, for the pointer to find them. */
export const drawn = {
  view: new View(surface, 0),
  melody: /** @type {Spot[]} */ ([]),
  lanes: /** @type {Map<string, Band>} */ (new Map()),
};

let captionHeight = 0;
new ResizeObserver(() => {
  captionHeight = byId("caption").offsetHeight;
}).observe(byId("caption"));

/** The reasons, the roll and the axis, and then each curve. With no roll, the curves take its room. */
function arrange(/** @type {View} */ { height, em }) {
  const weight = lanes.reduce((sum, name) => sum + LANES[name].weight, 0);
  const reasons = { top: captionHeight, bottom: captionHeight + REASONS_EMS * em };
  const room = height - reasons.bottom - AXIS_EMS * em;
  const unit = showsRoll ? Math.max(0.075 * height, 2.2 * em) : room / weight;
  const roll = { top: reasons.bottom, bottom: reasons.bottom + room - unit * weight };
  const axis = { top: roll.bottom, bottom: roll.bottom + AXIS_EMS * em };
  let top = axis.bottom;
  for (const name of lanes) {
    drawn.lanes.set(name, { top, bottom: top + unit * LANES[name].weight });
    top += unit * LANES[name].weight;
  }
  return { reasons, roll, axis };
}

/** What follows the time being looked at is veiled. */
function drawCursor(/** @type {View} */ view, /** @type {Scene} */ { time, chosen }, /** @type {number} */ top) {
  view.box("#ffffff55", view.right, top, 1, view.height);
  if (chosen === undefined) return;
  const veil = view.x(time) + 2 * view.em;
  view.box(`${INK.night}88`, veil, top, Math.max(view.right - veil, 0), view.height);
  view.box(INK.text, view.x(chosen) - 2, top, 1.5, view.height);
}

export function drawPicture(/** @type {Scene} */ scene) {
  if (!surface.width) return;
  const view = new View(surface, scene.edge);
  const { reasons, roll, axis } = arrange(view);
  drawn.view = view;
  drawGrid(view, roll, scene);
  drawn.melody = showsRoll && roll.bottom > roll.top ? drawRoll(view, roll, scene) : [];
  for (const [name, band] of drawn.lanes) drawLane(view, band, LANES[name], scene);
  drawGaps(view, roll, scene);
  drawAxis(view, axis, scene);
  drawCursor(view, scene, roll.top);
  if (showsRoll || lanes.includes("surprise")) drawReasons(view, reasons, scene);
  const title = scene.noteIsChosen ? "Expected there" : "Expected next";
  if (showsRoll && scene.guesses.length)
    view.write(title, view.right + 0.6 * view.em, reasons.top + 0.8 * view.em, INK.glow);
}
