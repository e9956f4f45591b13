// The piano roll: what was played, and the expectation glowing ahead of the present.

/** @import { Answer, History, Opinions } from "./history.js" */
/** @import { View } from "./timeline.js" */
import { between, latest } from "./history.js";
import { INK, isBlack, noteName, percent, shade } from "./words.js";

const LONGEST_NOTE_S = 30;
const LONGEST_MELODY_S = 2;
const JOINED_S = 1.2;
const LEAST_RANGE = 26;
const SURPRISING = 0.93;

function halo(/** @type {string} */ colour) {
  const image = new OffscreenCanvas(128, 128);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (image.getContext("2d"));
  const fade = pen.createRadialGradient(64, 64, 0, 64, 64, 64);
  for (const [stop, alpha] of [
    [0, 1],
    [0.3, 0.55],
    [0.65, 0.14],
    [1, 0],
  ])
    fade.addColorStop(stop, `rgba(${colour},${alpha})`);
  pen.fillStyle = fade;
  pen.fillRect(0, 0, 128, 128);
  return image.transferToImageBitmap();
}
const GLOW = halo("127,227,255");
const FLARE = halo("255,216,77");

export class Roll {
  low = 52;
  high = 84;
  glow = new Float32Array(128);
  /** @type {{ x: number, y: number, width: number, note: Answer }[]} Where the melody was last drawn. */
  drawn = [];

  /** @param {View} view @param {number} bottom @param {History} history @param {Opinions} opinions */
  draw(view, bottom, history, opinions) {
    const bars = between(history.bars, view.from - LONGEST_NOTE_S, view.to).filter((bar) => bar.end > view.from);
    this.fit([...bars, ...(view.live ? opinions.guesses : [])].map(({ pitch }) => pitch));
    const top = 2.6 * view.em;
    if (bottom <= top) return; // The window is too low.
    const row = (bottom - top) / (this.high - this.low + 1);
    const y = (/** @type {number} */ pitch) => bottom - (pitch - this.low + 0.5) * row;
    const { pen } = view;
    pen.save();
    pen.beginPath();
    pen.rect(0, top - row, view.width, bottom - top + row);
    pen.clip();
    this.drawStaff(view, y, row);
    pen.fillStyle = INK.dim;
    for (const bar of bars) {
      pen.fillRect(
        view.x(bar.time),
        y(bar.pitch) - 0.3 * row,
        Math.max(view.x(Math.min(bar.end, view.to)) - view.x(bar.time) - 1, 2),
        0.6 * row,
      );
    }
    if (view.live && opinions.expectation) this.drawExpectation(view, y, row, opinions);
    this.drawMelody(view, y, row, history, opinions);
    pen.restore();
    this.drawCaptions(view, opinions);
  }

  /** Widens quickly and narrows slowly, so that the picture does not pump. */
  fit(/** @type {number[]} */ pitches) {
    if (!pitches.length) return;
    const [low, high] = [Math.min(...pitches) - 2, Math.max(...pitches) + 3];
    const spare = Math.max(0, LEAST_RANGE - (high - low)) / 2;
    this.low += (low - spare - this.low) * (low - spare < this.low ? 0.15 : 0.01);
    this.high += (high + spare - this.high) * (high + spare > this.high ? 0.15 : 0.01);
  }

  /** @param {View} view @param {(pitch: number) => number} y @param {number} row */
  drawStaff({ pen, width, em }, y, row) {
    for (let pitch = Math.max(0, Math.ceil(this.low)); pitch <= Math.min(this.high, 127); pitch++) {
      pen.fillStyle = "#ffffff06";
      if (!isBlack(pitch)) pen.fillRect(0, y(pitch) - row / 2, width, row - 0.5);
      pen.fillStyle = INK.quiet;
      if (pitch % 12 === 0) pen.fillText(noteName(pitch), width - 2.2 * em, y(pitch));
    }
  }

  /** @param {View} view @param {(pitch: number) => number} y @param {number} row @param {Opinions} opinions */
  drawExpectation({ pen, present, width, em }, y, row, { expectation, guesses }) {
    const room = Math.max(width - present - 8 * em, 2 * em);
    const reach = (/** @type {number} */ pitch) => room * Math.sqrt(this.glow[pitch]);
    expectation?.pitch.forEach((probability, pitch) => {
      this.glow[pitch] += 0.3 * (probability - this.glow[pitch]);
      if (this.glow[pitch] < 0.002) return;
      pen.globalAlpha = Math.min(1, 1.3 * Math.sqrt(this.glow[pitch]));
      pen.drawImage(GLOW, 64, 0, 64, 128, present, y(pitch) - 2 * row, 1.6 * reach(pitch), 4 * row);
      pen.fillStyle = "#d9f7ff";
      pen.beginPath();
      pen.roundRect(present, y(pitch) - 0.22 * row, reach(pitch), 0.44 * row, [0, row, row, 0]);
      pen.fill();
    });
    pen.globalAlpha = 1;
    pen.fillStyle = INK.text;
    guesses.forEach(({ pitch, probability }, rank) => {
      if (guesses.slice(0, rank).some((other) => Math.abs(other.pitch - pitch) * row < em)) return;
      pen.fillText(`${noteName(pitch)} ${percent(probability)}`, present + reach(pitch) + 0.5 * em, y(pitch));
    });
  }

  /** @param {View} view @param {(pitch: number) => number} y @param {number} row @param {History} history @param {Opinions} opinions */
  drawMelody(view, y, row, history, opinions) {
    const { pen } = view;
    const notes = between(opinions.notes, view.from - LONGEST_MELODY_S, view.to);
    const thick = Math.max(row, 6);
    this.drawn = notes.map((note, index) => {
      const bar = between(history.bars, note.time - 1e-5, note.time + 1e-5).find(({ pitch }) => pitch === note.pitch);
      const end = Math.min(bar?.end ?? view.to, notes[index + 1]?.time ?? view.to, note.time + LONGEST_MELODY_S);
      return {
        x: view.x(note.time),
        y: y(note.pitch),
        width: Math.max(view.x(end) - view.x(note.time) - 1, thick),
        note,
      };
    });
    pen.strokeStyle = "#8fa6e033";
    pen.beginPath();
    for (const [index, spot] of this.drawn.entries()) {
      const joined = index && spot.note.time - notes[index - 1].time < JOINED_S;
      pen[joined ? "lineTo" : "moveTo"](spot.x + thick / 3, spot.y);
      pen.lineTo(spot.x + spot.width, spot.y);
    }
    pen.stroke();
    for (const { x, y: level, width, note } of this.drawn) {
      if (note.surprise >= SURPRISING) {
        // A ring marks what was expected instead.
        const size = 2.2 * view.em * (1 + 2 * Math.exp(2.5 * (note.time - view.to)));
        pen.globalAlpha = 0.6;
        pen.drawImage(FLARE, x + thick / 2 - size, level - size, 2 * size, 2 * size);
        const instead = y(note.guesses[0]?.pitch ?? note.pitch);
        pen.strokeStyle = INK.glow;
        pen.beginPath();
        pen.arc(
          x + thick / 2,
          instead,
          thick / 2,
          Math.sign(level - instead) * Math.PI * 0.5,
          Math.sign(level - instead) * Math.PI * 2.5,
          level < instead,
        );
        pen.lineTo(x + thick / 2, level);
        pen.stroke();
        pen.globalAlpha = 1;
      }
      pen.fillStyle = shade(note.surprise);
      pen.beginPath();
      pen.roundRect(x, level - thick / 2, width, thick, thick / 2);
      pen.fill();
    }
  }

  /** @param {View} view @param {Opinions} opinions */
  drawCaptions(view, opinions) {
    const { pen, em } = view;
    pen.fillStyle = view.live ? INK.glow : INK.quiet;
    pen.fillText(view.live ? "Expected next" : "Paused", view.present + 0.6 * em, 1.3 * em);
    let x = 0.8 * em;
    for (const [surprise, word] of /** @type {const} */ ([
      [0.2, "expected"],
      [0.97, "surprising"],
    ])) {
      pen.fillStyle = shade(surprise);
      pen.beginPath();
      pen.roundRect(x, em, 1.3 * em, 0.6 * em, em);
      pen.fill();
      pen.fillStyle = INK.quiet;
      pen.fillText(word, x + 1.7 * em, 1.3 * em);
      x += pen.measureText(word).width + 2.7 * em;
    }
    if (view.present - x < 14 * em || !latest(opinions.notes, view.to)) return;
    pen.strokeStyle = INK.glow;
    pen.beginPath();
    pen.arc(x + 0.4 * em, 1.3 * em, 0.35 * em, 0, 2 * Math.PI);
    pen.stroke();
    pen.fillText("what it expected instead", x + 1.2 * em, 1.3 * em);
  }

  noteAt(/** @type {number} */ x, /** @type {number} */ y) {
    const distance = (/** @type {Roll["drawn"][0]} */ spot) =>
      Math.hypot(Math.max(spot.x - x, x - spot.x - spot.width, 0), spot.y - y);
    return this.drawn.filter((spot) => distance(spot) < 14).sort((a, b) => distance(a) - distance(b))[0];
  }
}
