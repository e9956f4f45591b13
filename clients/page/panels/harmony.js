// The chord at the time being looked at, and those that were thought likely to follow.

/** @import { Guess, Key } from "../frames" */
/** @import { Scene } from "../scene.js" */
import { byId, element, List, Surface, setText } from "../dom.js";
import { after } from "../series.js";
import { chordName, engraved, keyName } from "../spelling.js";
import { percent, STATES } from "../words.js";
import { drawSquares } from "./squares.js";

const RECENT_BEATS = 40;
const squares = new Surface("squares");
const chips = new List(byId("next-chords"), (/** @type {string} */ text) => element("span", {}, text));

const chip = (/** @type {Guess} */ guess, /** @type {Key} */ key) =>
  `${chordName(guess, key)} ${percent(guess.probability)}`;

export function drawHarmony(/** @type {Scene} */ { opinions, piece, time, chord, beat }) {
  // A numeral means something only in the key of its own frame.
  const key = chord?.key ?? beat?.key;
  setText("chord", chord ? chordName(chord, chord.key) : "–");
  setText("roman", chord ? engraved(chord.roman) : "");
  setText("key-and-tempo", [key && keyName(key), beat && `${Math.round(beat.tempo)} bpm`].filter(Boolean).join(" · "));
  setText("state", beat ? STATES[beat.state] : "No beat yet.");
  chips.show(chord?.next.slice(0, 3).map((guess) => chip(guess, chord.key)) ?? []);
  const end = beat ? after(opinions.beats, time) : 0;
  const recent = opinions.beats.slice(Math.max(0, end - RECENT_BEATS), end);
  drawSquares(
    squares,
    recent.filter(({ at }) => at >= (piece?.time ?? 0)),
  );
}
