// The page's words for the listener's numbers. The guide in index.html explains them, and the report uses the same.

/** @import { Hindsight, Key, Moment } from "./frames" */
/** @import { Answer, Guess } from "./opinions.js" */
import { keyName, noteName } from "./spelling.js";

/** From this surprise up, a moment is listed and labelled. */
export const NOTABLE = 0.97;
export const DOUBTFUL = 0.6;
const RAREST_TOLD = 1e6;
/** A chord may be rolled after its beat, and one that falls between beats shows on the next. */
export const BEAT_NEAR_MOMENT_S = [-0.15, 0.6];

export const STATES = {
  specific: "It expected one chord on this beat.",
  ambiguous: "It was torn between chords on this beat.",
  vague: "It had no strong expectation on this beat.",
};

export function clock(/** @type {number} */ seconds) {
  const whole = Math.floor(Math.max(seconds, 0));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export function oneIn(/** @type {number} */ share) {
  if (share * RAREST_TOLD <= 1) return "1 in a million or more";
  return `1 in ${Math.round(Number((1 / share).toPrecision(2))).toLocaleString("en")}`;
}

export const percent = (/** @type {number} */ probability) =>
  probability >= 0.01 ? `${Math.min(Math.round(100 * probability), 99)}%` : oneIn(probability);

/** How rare so high a surprise is. */
export const rareness = (/** @type {number} */ surprise) => (surprise < 0.5 ? "common" : oneIn(1 - surprise));

export function momentVerdict(/** @type {Moment} */ { surprise }) {
  if (surprise < 0.8) return "No surprise";
  if (surprise < NOTABLE) return "A little unusual";
  return surprise < 0.999 ? "A surprise" : "A great surprise";
}

/** The service's own reason, or else what was played. */
export function momentWords(/** @type {Moment} */ { why, pitches }, /** @type {Key} */ key) {
  return why ?? `Played: ${pitches.map((pitch) => noteName(pitch, key)).join(" ") || "drums"}`;
}

/** What a harmonic surprise turned out to be. */
export function outcome(/** @type {Hindsight} */ { reading, key }) {
  if (reading === "modulation") return `a move to ${keyName(key)}`;
  return reading === "new meter" ? "a shift of the bar line" : `passing, in ${keyName(key)}`;
}

export const placeInScore = (/** @type {Moment} */ { bar }) => (typeof bar === "number" ? `bar ${bar}` : "");

export const chanceOf = (/** @type {Answer} */ note) => 2 ** -note.ic;

export const isDoubtful = (/** @type {Answer} */ note) => (note.confidence ?? 1) < DOUBTFUL;

/** It rests on the chance that is printed beside it, so the two cannot disagree. */
export function noteVerdict(/** @type {Answer} */ note) {
  const chance = chanceOf(note);
  if (chance >= 0.3) return "expected";
  if (chance >= 0.1) return "likely enough";
  return chance >= 0.02 ? "unlikely" : "very unlikely";
}

export const guessWords = (/** @type {Guess} */ { pitch, probability }, /** @type {Key} */ key) =>
  `${noteName(pitch, key)} ${percent(probability)}`;

export function noteDetail(/** @type {Answer} */ note, /** @type {Key} */ key) {
  const [best] = note.guesses;
  const sentences = [`Chance ${percent(chanceOf(note))}.`];
  if (best) sentences.push(best.pitch === note.pitch ? "Its first guess." : `First guess: ${guessWords(best, key)}.`);
  if (isDoubtful(note)) sentences.push("This may not be the melody.");
  return sentences.join(" ");
}
