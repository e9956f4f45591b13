// One drawn frame's geometry, and the way that text is written on it.

/** @import { Surface } from "../dom.js" */
/** @typedef {{ top: number, bottom: number }} Band */
import { address } from "../address.js";
import { INK } from "../colours.js";

const SHOWN_S = 11;
const LEAST_PIXELS_PER_SECOND = 40;

export class View {
  /** @type {number | undefined} The size that the pen's font has, in ems. */ size;

  /** @param {Surface} surface @param {number} edge The time at which the music ends, on the right. */
  constructor(surface, edge) {
    this.pen = surface.clear();
    this.width = surface.width;
    this.height = surface.height;
    /** The size of text. */
    this.em = Math.min(Math.max(this.width / (address.overlay ? 60 : 80), 11), 24);
    /** The x of the edge. Expectations and the curves' names stand to its right. */
    this.right = this.width - Math.max(11 * this.em, address.panels.includes("roll") ? 0.2 * this.width : 0);
    this.pixelsPerSecond = Math.max(this.right / SHOWN_S, LEAST_PIXELS_PER_SECOND);
    this.from = edge - this.right / this.pixelsPerSecond;
    this.to = edge;
    this.pen.lineJoin = "round";
  }

  x(/** @type {number} */ time) {
    return this.right + (time - this.to) * this.pixelsPerSecond;
  }

  /** A dark rim keeps it legible over notes, and over video. Returns its width. */
  write(/** @type {string} */ text, /** @type {number} */ x, /** @type {number} */ y, colour = INK.quiet, size = 1) {
    const { pen } = this;
    const room = Math.max(this.width - x - 2, 1);
    const width = this.measure(text, size);
    pen.lineWidth = this.em / 4;
    pen.strokeStyle = INK.night;
    pen.fillStyle = address.overlay && colour === INK.quiet ? INK.text : colour;
    pen.strokeText(text, x, y, room);
    pen.fillText(text, x, y, room);
    pen.lineWidth = 1.3;
    return width;
  }

  measure(/** @type {string} */ text, size = 1) {
    if (size !== this.size) this.pen.font = `${size * this.em}px system-ui, sans-serif`;
    this.size = size;
    return this.pen.measureText(text).width;
  }

  /** @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
  box(colour, x, y, width, height) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(x, y, width, height);
  }

  /** @template T @param {Band} band @param {() => T} draw Whatever it draws stays within the band. */
  within({ top, bottom }, draw) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(0, top, this.width, bottom - top);
    this.pen.clip();
    const result = draw();
    this.pen.restore();
    this.size = undefined;
    return result;
  }
}
