// The main picture, and moving about in it: pausing, scrolling back and pointing at notes.

/** @import { History, Opinions } from "./history.js" */
/**
 * @typedef {object} View One drawn frame's geometry. `present` is the x of time `to`, and `em` the text size.
 * @property {CanvasRenderingContext2D} pen
 * @property {number} width
 * @property {number} height
 * @property {number} em
 * @property {number} present
 * @property {number} from
 * @property {number} to
 * @property {boolean} live
 * @property {(time: number) => number} x
 */
import { byId, Surface } from "./dom.js";
import { drawLane, drawMarks, LANES } from "./lanes.js";
import { Roll } from "./roll.js";
import { noteName, percent, verdict } from "./words.js";

export class Timeline {
  surface = new Surface("timeline");
  roll = new Roll();
  /** @type {number | null} */ pausedAt = null;
  /** @type {{ x: number, y: number } | null} */ pointer = null;
  /** @type {number | null} The time of a note that was picked from a list. */ picked = null;
  pixelsPerSecond = 80;

  /** @param {string[]} panels @param {() => number} now */
  constructor(panels, now) {
    this.now = now;
    this.showsRoll = panels.includes("roll");
    this.lanes = panels.filter((panel) => Object.hasOwn(LANES, panel));
    const { canvas } = this.surface;
    byId("pause").onclick = () => this.show(this.pausedAt === null ? now() : null);
    canvas.onpointerleave = () => {
      this.pointer = null;
    };
    canvas.onpointerdown = canvas.onpointermove = (event) => {
      if (event.buttons && this.pointer && Math.abs(event.offsetX - this.pointer.x) > 1)
        this.scroll((this.pointer.x - event.offsetX) / this.pixelsPerSecond);
      this.pointer = { x: event.offsetX, y: event.offsetY };
    };
    canvas.addEventListener("wheel", (event) => this.scroll((event.deltaX + event.deltaY) / this.pixelsPerSecond), {
      passive: true,
    });
    canvas.onkeydown = ({ key }) => {
      if (key === "ArrowLeft" || key === "ArrowRight") this.scroll(key === "ArrowLeft" ? -2 : 2);
      if (key === " ") byId("pause").click();
    };
  }

  get time() {
    return this.pausedAt ?? this.now();
  }

  /** Stands still at this time, or with null goes live. */
  show(/** @type {number | null} */ time, /** @type {number | null} */ picked = null) {
    this.pausedAt = time;
    this.picked = picked;
    byId("pause").textContent = time === null ? "Pause" : "Go live";
    byId("pause").ariaPressed = String(time !== null);
  }

  scroll(/** @type {number} */ seconds) {
    this.show(this.time + seconds >= this.now() ? null : Math.max(0, this.time + seconds));
  }

  draw(/** @type {History} */ history, /** @type {Opinions} */ opinions) {
    const pen = this.surface.clear();
    const { width, height } = this.surface;
    const em = Math.min(Math.max(width / 80, 11), 22);
    const present = width - Math.max(10.5 * em, this.showsRoll ? 0.22 * width : 0);
    const to = this.time;
    this.pixelsPerSecond = Math.max(present / 11, 45);
    const x = (/** @type {number} */ time) => present + (time - to) * this.pixelsPerSecond;
    const view = {
      pen,
      width,
      height,
      em,
      present,
      from: to - present / this.pixelsPerSecond,
      to,
      live: this.pausedAt === null,
      x,
    };
    const laneHeight = this.showsRoll ? Math.max(0.1 * height, 3 * em) : height / this.lanes.length;
    const bottom = height - laneHeight * this.lanes.length;
    pen.font = `${em}px system-ui, sans-serif`;
    pen.lineWidth = 1.3;
    drawMarks(view, this.showsRoll ? bottom - em : 2.6 * em, history, opinions);
    if (this.showsRoll) this.roll.draw(view, bottom, history, opinions);
    for (const [index, field] of this.lanes.entries())
      drawLane(view, field, bottom + index * laneHeight, laneHeight, history, opinions);
    pen.fillStyle = "#ffffff66";
    pen.fillRect(present, 0, 1, height);
    this.explain();
  }

  explain() {
    const tip = byId("tip");
    const pointed = this.pointer && this.roll.noteAt(this.pointer.x, this.pointer.y);
    const spot = pointed ?? this.roll.drawn.find(({ note }) => note.time === this.picked);
    tip.hidden = !spot;
    if (!spot) return;
    const { note } = spot;
    const guesses = note.guesses.map(({ pitch, probability }) => `${noteName(pitch)} ${percent(probability)}`);
    tip.textContent = `${noteName(note.pitch)} (${note.pitch}): ${verdict(note.surprise)}\nChance ${percent(2 ** -note.ic)}, ${note.ic.toFixed(1)} bits\nExpected ${guesses.join(", ")}`;
    tip.style.left = `${Math.max(0, Math.min(spot.x, this.surface.width - 290))}px`;
    tip.style.top = `${spot.y + (spot.y > 110 ? -95 : 20)}px`;
  }
}
