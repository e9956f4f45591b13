// Dragging, scrolling, tapping and pointing in the picture. An audience's view heeds none of them.

/** @import { Scene } from "../scene.js" */
/** @typedef {{ x: number, y: number }} Point */
import { byId, isWriting, setText } from "../dom.js";
import { chooseMoment, chooseNote, currentLook, goLive, lookAt, scroll, togglePause } from "../looking.js";
import { openGuide } from "../panels/guide.js";
import { keyAt } from "../scene.js";
import { between } from "../series.js";
import { noteName } from "../spelling.js";
import { forAudience, shownHistory } from "../state.js";
import { momentVerdict, momentWords, noteDetail, noteVerdict, rareness } from "../words.js";
import { drawn, surface } from "./picture.js";

const REACH_PX = 16;
const TAP_PX = 5;
const STEP_S = 2;
const WHEEL_LINE_PX = 16;
const { canvas } = surface;

/** @type {Point | null} */
let hovering = null;
/** @type {{ x: number, edge: number, moved: boolean } | null} Measured from its start, so that no slow drag is lost. */
let drag = null;

/** @template T @param {T[]} things @param {(thing: T) => number} distance @returns {T | undefined} */
const nearest = (things, distance) =>
  things.filter((thing) => distance(thing) < REACH_PX).sort((a, b) => distance(a) - distance(b))[0];

/** A melody note, or else a moment or a curve's name. */
function pointedAt(/** @type {Point} */ { x, y }) {
  const { view } = drawn;
  const spot = nearest(drawn.melody, (spot) =>
    Math.hypot(Math.max(spot.x - x, x - spot.x - spot.width, 0), spot.y - y),
  );
  if (spot) return { note: spot.note };
  if (x > view.right + REACH_PX / 2)
    return { lane: [...drawn.lanes].find(([, { top, bottom }]) => top <= y && y < bottom)?.[0] };
  const moments = between(shownHistory().moments, view.from, view.to);
  return { moment: nearest(moments, ({ time }) => Math.abs(view.x(time) - x)) };
}

function tap(/** @type {Point} */ point) {
  const { note, moment, lane } = pointedAt(point);
  if (note) chooseNote(note.time, drawn.view.to);
  else if (moment) chooseMoment(moment.time, drawn.view.to);
  else if (lane) openGuide(lane);
}

canvas.addEventListener("pointerdown", ({ offsetX, pointerId, button }) => {
  if (forAudience() || button) return;
  canvas.setPointerCapture(pointerId);
  drag = { x: offsetX, edge: currentLook().edge, moved: false };
});
canvas.addEventListener("pointermove", ({ offsetX, offsetY, pointerType }) => {
  hovering = pointerType === "mouse" ? { x: offsetX, y: offsetY } : null;
  if (!drag) return;
  drag.moved ||= Math.abs(offsetX - drag.x) > TAP_PX;
  if (drag.moved) lookAt(drag.edge + (drag.x - offsetX) / drawn.view.pixelsPerSecond);
});
canvas.addEventListener("pointerup", ({ offsetX, offsetY }) => {
  if (drag && !drag.moved) tap({ x: offsetX, y: offsetY });
  drag = null;
});
canvas.onpointercancel = canvas.onpointerleave = () => {
  drag = hovering = null;
};

/** @param {WheelEvent} event */
function turn({ deltaX, deltaY, deltaMode, ctrlKey }) {
  const pixels = (deltaX + deltaY) * (deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX);
  if (!forAudience() && !ctrlKey) scroll(pixels / drawn.view.pixelsPerSecond);
}
canvas.addEventListener("wheel", turn, { passive: true });

/** @type {Record<string, () => void>} */
const KEYS = {
  ArrowLeft: () => scroll(-STEP_S),
  ArrowRight: () => scroll(STEP_S),
  End: goLive,
  " ": togglePause,
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const taken = target instanceof Element && target.closest(key === " " ? "button, input, select" : "select, #keys");
  if (!KEYS[key] || taken || isWriting(event) || event.altKey || event.metaKey || forAudience()) return;
  event.preventDefault();
  KEYS[key]();
});

function tipFor(/** @type {Point} */ point, /** @type {Scene} */ { history, listener }) {
  const { note, moment, lane } = pointedAt(point);
  if (note) {
    const key = keyAt(history, listener, note.time);
    return `${noteName(note.pitch, key)}: ${noteVerdict(note)}\n${noteDetail(note, key)}`;
  }
  if (!moment) return lane ? "Click to learn what this curve means." : "";
  const words = momentWords(moment, keyAt(history, listener, moment.time));
  return `${momentVerdict(moment)} (${rareness(moment.surprise)})\n${words}`;
}

export function drawTip(/** @type {Scene} */ scene) {
  const tip = byId("tip");
  const text = hovering && !drag && !forAudience() ? tipFor(hovering, scene) : "";
  tip.hidden = !text;
  if (!hovering || !text) return;
  setText(tip, text);
  tip.style.left = `${Math.max(0, Math.min(hovering.x + 12, surface.width - tip.offsetWidth))}px`;
  tip.style.top = `${hovering.y > tip.offsetHeight + 16 ? hovering.y - tip.offsetHeight - 12 : hovering.y + 20}px`;
}
