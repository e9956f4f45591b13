// What the page remembers. Frames land here as they arrive and are drawn later, so a hidden tab builds no backlog.

/** @import { Beat, Chord, Expect, Frame, Note } from "./frames" */
/** @typedef {{ time: number, end: number, pitch: number, channel: number }} Bar */
/** @typedef {{ pitch: number, probability: number }} Guess */
/** @typedef {Note & { guesses: Guess[] }} Answer */
/** @typedef {{ time: number, kind: string, label: string }} Mark */

const KEPT = 6000;
const MOMENTS = 6;
const SETTLING_NOTES = 4;

/** @template T @param {T[]} list @param {T} item */
function keep(list, item) {
  if (list.push(item) > KEPT) list.splice(0, KEPT / 10);
}

/** The index of the first item after this time. */
export function after(/** @type {{ time: number }[]} */ list, /** @type {number} */ time) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @template {{ time: number }} T @param {T[]} list @param {number} from @param {number} to */
export const between = (list, from, to) => list.slice(after(list, from), after(list, to));

/** @template {{ time: number }} T @param {T[]} list @param {number} time @returns {T | undefined} */
export const latest = (list, time) => list[after(list, time) - 1];

/** @returns {Guess[]} */
export function likeliest(/** @type {number[]} */ probabilities) {
  const least = Math.max(...probabilities) / 20;
  const guesses = probabilities.flatMap((probability, pitch) => (probability >= least ? [{ pitch, probability }] : []));
  return guesses.sort((a, b) => b.probability - a.probability).slice(0, 3);
}

/** What one listener has said. */
export class Opinions {
  /** @type {Answer[]} */ notes = [];
  /** @type {Beat[]} */ beats = [];
  /** @type {Chord[]} */ chords = [];
  /** @type {Answer[]} */ moments = [];
  /** @type {Expect | undefined} */ expectation;
  /** @type {Guess[]} */ guesses = [];
  heardInPiece = 0;

  answer(/** @type {Note} */ note) {
    const answer = { ...note, guesses: this.guesses };
    keep(this.notes, answer);
    // The first notes of any piece are a surprise, and say nothing about it.
    if (++this.heardInPiece > SETTLING_NOTES && note.ic > (this.moments[MOMENTS - 1]?.ic ?? 0)) {
      this.moments = [...this.moments, answer].sort((a, b) => b.ic - a.ic).slice(0, MOMENTS);
    }
  }
}

export class History {
  /** @type {Bar[]} */ bars = [];
  /** @type {Mark[]} */ marks = [];
  /** @type {Set<Bar>} */ sounding = new Set();
  /** @type {Map<string, Opinions>} */ listeners = new Map();
  version = 0;

  of(/** @type {string | null | undefined} */ name) {
    const opinions = this.listeners.get(name ?? "") ?? new Opinions();
    this.listeners.set(name ?? "", opinions);
    return opinions;
  }

  /** Releases may have been missed. */
  letGo(/** @type {number} */ time) {
    for (const bar of this.sounding) bar.end = time;
    this.sounding.clear();
  }

  add(/** @type {Frame} */ frame) {
    this.version++;
    if (frame.type === "sound" && !frame.drum) {
      const { time, pitch, channel } = frame;
      const held = [...this.sounding].find((bar) => bar.pitch === pitch && bar.channel === channel);
      if (held) {
        held.end = time;
        this.sounding.delete(held);
      }
      if (frame.velocity) {
        const bar = { time, end: Number.POSITIVE_INFINITY, pitch, channel };
        keep(this.bars, bar);
        this.sounding.add(bar);
      }
    } else if (frame.type === "expect" && frame.voice === "melody") {
      Object.assign(this.of(frame.listener), { expectation: frame, guesses: likeliest(frame.pitch) });
    } else if (frame.type === "note" && frame.voice === "melody") {
      this.of(frame.listener).answer(frame);
    } else if (frame.type === "beat") {
      keep(this.of(frame.listener).beats, frame);
    } else if (frame.type === "chord") {
      keep(this.of(frame.listener).chords, frame);
    } else if (frame.type === "silence" || frame.type === "trigger" || frame.type === "reset") {
      const label = frame.type === "trigger" ? `▲ ${frame.name}` : frame.type === "reset" ? "new piece" : "silence";
      keep(this.marks, { time: frame.at, kind: frame.type, label });
      if (frame.type === "reset") for (const opinions of this.listeners.values()) opinions.heardInPiece = 0;
    }
  }
}
