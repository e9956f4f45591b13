// The frames of one stream or recording, sorted for looking up by time. They land here as they arrive and are drawn
// later, so a hidden tab builds no backlog.

/** @import { Controls, Frame, Hello, Moment, Sound } from "./frames" */
/** @typedef {{ time: number, end: number, pitch: number, channel: number, velocity: number }} Bar */
/** @typedef {{ time: number, end: number, title: string | null }} Piece From its first note until it was ended. */
/** @typedef {{ time: number, end: number }} Span */
import { Opinions } from "./opinions.js";
import { after, insert } from "./series.js";
import { NOTABLE } from "./words.js";

/** About an hour of dense piano music, with one listener. */
const KEPT_FRAMES = 300_000;
const OPEN = Number.POSITIVE_INFINITY;
/** A gap in one of these is a gap in the music. */
const COUNTED = ["sound", "note", "expect", "moment"];

export class History {
  /** @type {Piece[]} */ pieces = [];
  /** @type {Bar[]} */ bars = [];
  /** @type {Set<Bar>} */ sounding = new Set();
  /** @type {Moment[]} */ moments = [];
  /** @type {Moment[]} Those that are worth listing. */ notable = [];
  /** @type {{ time: number, label: string }[]} */ triggers = [];
  /** @type {Span[]} Where frames were missed. */ gaps = [];
  /** @type {Map<string, Opinions>} */ listeners = new Map();
  /** @type {Hello | undefined} */ hello;
  /** @type {Controls | undefined} */ controls;
  /** When the latest frame was decided. */ end = 0;

  /** @type {Map<string, number>} */ #numbers = new Map();
  /** @type {Span} The longest wait for a frame since the last sound. */ #lull = { time: 0, end: 0 };
  #count = 0;

  constructor(capacity = KEPT_FRAMES) {
    this.capacity = capacity;
  }

  /** The earliest time at which there is something to see. */
  get start() {
    return this.bars[0]?.time ?? this.end;
  }

  get openPiece() {
    const piece = this.pieces.at(-1);
    return piece?.end === OPEN ? piece : undefined;
  }

  of(/** @type {string | null | undefined} */ name) {
    const opinions = this.listeners.get(name ?? "") ?? new Opinions();
    this.listeners.set(name ?? "", opinions);
    return opinions;
  }

  add(/** @type {Frame} */ frame) {
    if (frame.type === "hello") {
      this.hello = frame;
      return;
    }
    this.#watchForGap(frame);
    if (frame.type === "note" || (frame.type === "sound" && frame.velocity)) this.#ensurePiece(frame.time);
    this.#file(frame);
    if (++this.#count > this.capacity) this.#forgetOldest();
  }

  #file(/** @type {Frame} */ frame) {
    if (frame.type === "sound") this.#addSound(frame);
    else if (frame.type === "moment") this.#addMoment(frame);
    else if (frame.type === "reset") this.#endPiece(frame.time);
    else if (frame.type === "trigger") insert(this.triggers, { time: frame.time, label: frame.name });
    else if (frame.type === "expect" || frame.type === "note" || frame.type === "beat" || frame.type === "chord")
      this.of(frame.listener).add(frame);
    else if (frame.type === "hindsight") this.of(frame.listener).add(frame);
    else if (frame.type === "controls") {
      this.controls = frame;
      if (this.openPiece) this.openPiece.title = frame.title;
    }
  }

  /** The service says when the piece began, since its first note may be older than the frames that we were sent. */
  #ensurePiece(/** @type {number} */ time) {
    const began = this.hello?.piece_began ?? OPEN;
    const untold = began <= time && began > (this.pieces.at(-1)?.time ?? -1);
    if (this.openPiece && !untold) return;
    if (this.openPiece) this.openPiece.end = began;
    this.pieces.push({ time: untold ? began : time, end: OPEN, title: this.controls?.title ?? null });
  }

  #endPiece(/** @type {number} */ time) {
    if (this.sounding.size) this.#markGap(); // A piece releases every note before it ends.
    if (this.openPiece) this.openPiece.end = time;
  }

  #addSound(/** @type {Sound} */ { time, pitch, channel, velocity, drum }) {
    this.#lull = { time, end: time };
    if (drum) return;
    if (velocity) {
      const bar = { time, end: OPEN, pitch, channel, velocity };
      insert(this.bars, bar);
      this.sounding.add(bar);
    } else {
      const held = [...this.sounding].find((bar) => bar.pitch === pitch && bar.channel === channel);
      if (held) this.#release(held, time);
    }
  }

  #release(/** @type {Bar} */ bar, /** @type {number} */ time) {
    bar.end = time;
    this.sounding.delete(bar);
  }

  #addMoment(/** @type {Moment} */ moment) {
    const before = this.moments.at(-1);
    insert(this.moments, moment);
    if (moment.surprise < NOTABLE) return;
    // A silence that goes on has two moments, and is listed once.
    if (moment.cause === "silence" && before?.cause === "silence" && before === this.notable.at(-1)) {
      if (before.surprise >= moment.surprise) return;
      this.notable.pop();
    }
    insert(this.notable, moment);
  }

  #watchForGap(/** @type {Frame} */ frame) {
    if (this.end && frame.at - this.end > this.#lull.end - this.#lull.time)
      this.#lull = { time: this.end, end: frame.at };
    this.end = Math.max(this.end, frame.at);
    if (!COUNTED.includes(frame.type)) return;
    const stream = `${frame.type} ${frame.listener}`;
    const last = this.#numbers.get(stream) ?? frame.seq;
    // The standing expectations that greet a newcomer need not follow one another.
    if (frame.seq > last + 1 && this.bars.length) this.#markGap();
    this.#numbers.set(stream, Math.max(last, frame.seq));
  }

  /** Releases may have been missed too, so no note is drawn across it. */
  #markGap() {
    insert(this.gaps, this.#lull);
    for (const bar of this.sounding) this.#release(bar, this.#lull.time);
    this.#numbers.clear();
  }

  /** Everything before one time goes together, so that what is left is whole. */
  #forgetOldest() {
    const opinions = [...this.listeners.values()].flatMap(({ lists }) => lists);
    const lists = [this.bars, this.moments, this.notable, this.triggers, this.gaps, ...opinions];
    const longest = lists.reduce((a, b) => (b.length > a.length ? b : a));
    const cut = longest[longest.length >> 2]?.time ?? 0;
    for (const list of lists) list.splice(0, after(list, cut));
    this.pieces = this.pieces.filter((piece) => piece.end > cut);
    this.#count *= 0.75;
  }
}
