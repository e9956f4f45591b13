// The whole piece in one strip, which is also the way to jump about in it.

/** @import { Scene } from "../scene.js" */
import { fullness, INK } from "../colours.js";
import { Surface } from "../dom.js";
import { latestTime, lookAt } from "../looking.js";
import { notableIn } from "../scene.js";
import { drawn } from "./picture.js";

const LEAST_S = 60;
const LABEL = "the piece so far";
const surface = new Surface("overview");
const span = { from: 0, seconds: LEAST_S, end: 0 };

/** @param {PointerEvent} event */
function jump({ buttons, offsetX, pointerId }) {
  if (!buttons) return;
  surface.canvas.setPointerCapture(pointerId);
  const pointed = span.from + (span.seconds * Math.max(offsetX, 0)) / surface.width;
  const { from, to } = drawn.view;
  lookAt(Math.min(pointed + (to - from) / 2, span.end));
}
surface.canvas.onpointerdown = surface.canvas.onpointermove = jump;

export function drawOverview(/** @type {Scene} */ { history, piece }) {
  const pen = surface.clear();
  const { width, height } = surface;
  const { time, end } = piece ?? history.pieces[0] ?? { time: latestTime(), end: 0 };
  const last = Math.min(end, latestTime());
  Object.assign(span, { from: time, seconds: Math.max(last - time, LEAST_S), end: end - 1e-3 });
  const x = (/** @type {number} */ at) => (width * (at - span.from)) / span.seconds;
  pen.font = "11px system-ui, sans-serif";
  pen.fillStyle = INK.quiet;
  pen.fillText(LABEL, width - pen.measureText(LABEL).width - 8, height / 2);
  pen.fillStyle = "#242c47c0";
  pen.fillRect(0, 0, Math.max(x(last), 0), height);
  pen.fillStyle = INK.dim;
  pen.fillRect(x(drawn.view.from), 0, x(drawn.view.to) - x(drawn.view.from), piece ? height : 0);
  pen.fillStyle = INK.surprise;
  for (const moment of piece ? notableIn(history, piece) : []) {
    const tall = (height - 2) * fullness(moment.surprise);
    pen.fillRect(x(moment.time) - 1, height - tall, 2, tall);
  }
}
