// What one listener has said.

/** @import { Beat, Chord, Expect, Hindsight, Note } from "./frames" */
/** @typedef {{ pitch: number, probability: number }} Guess */
/** @typedef {Note & { guesses: Guess[] }} Answer A melody note, and what was expected of it. A recording keeps no guesses. */
import { insert } from "./series.js";

const KEPT_GUESSES = 12;
const LEAST_PROBABILITY = 0.002;

/** @returns {Guess[]} */
function likeliest(/** @type {number[]} */ probabilities) {
  const guesses = [];
  for (const [pitch, probability] of probabilities.entries())
    if (probability >= LEAST_PROBABILITY) guesses.push({ pitch, probability });
  return guesses.sort((a, b) => b.probability - a.probability).slice(0, KEPT_GUESSES);
}

export class Opinions {
  /** @type {Answer[]} */ notes = [];
  /** @type {{ time: number, guesses: Guess[] }[]} */ expectations = [];
  /** @type {Beat[]} */ beats = [];
  /** @type {Chord[]} Each stands where it began, which is before it was recognised. */ chords = [];
  /** @type {Hindsight[]} Each stands at the surprise that it speaks of. */ hindsights = [];

  get lists() {
    return [this.notes, this.expectations, this.beats, this.chords, this.hindsights];
  }

  add(/** @type {Beat | Chord | Expect | Hindsight | Note} */ frame) {
    if (frame.type === "beat") insert(this.beats, frame);
    else if (frame.type === "chord") insert(this.chords, { ...frame, time: frame.since });
    else if (frame.type === "hindsight") insert(this.hindsights, { ...frame, time: frame.since });
    else if (frame.voice !== "melody") return;
    else if (frame.type === "expect") insert(this.expectations, { time: frame.time, guesses: likeliest(frame.pitch) });
    else insert(this.notes, { ...frame, guesses: this.expectations.at(-1)?.guesses ?? [] });
  }
}
