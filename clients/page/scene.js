// What there is to show at one time. The picture and every panel draw from the same scene, so they cannot disagree.

/** @import { Moment } from "./frames" */
/** @import { Opinions } from "./opinions.js" */
/** @import { History, Piece } from "./history.js" */
/** @import { Look } from "./state.js" */
/** @typedef {ReturnType<typeof sceneOf>} Scene */
import { between, latest } from "./series.js";
import { C_MAJOR } from "./spelling.js";
import { BEAT_NEAR_MOMENT_S, outcome } from "./words.js";

export const INSTANT_S = 1e-6;
/** The service ends any note after so long. */
const LONGEST_NOTE_S = 30;

/** The notes that sound at some time between these two. */
export const barsBetween = (/** @type {History} */ history, /** @type {number} */ from, /** @type {number} */ to) =>
  between(history.bars, from - LONGEST_NOTE_S, to).filter((bar) => bar.end > from);

/**
 * The last item up to this time, if it belongs to the piece that is then being played.
 * @template {{ time: number, at: number }} T
 * @param {History} history @param {T[]} list @param {number} time
 */
export function inForce(history, list, time) {
  const [piece, item] = [latest(history.pieces, time), latest(list, time)];
  return piece && item && item.at >= piece.time && time < piece.end ? item : undefined;
}

/** The silence after a piece's last note stops being one of its moments once that has proved to be the end. */
export function notableIn(/** @type {History} */ history, /** @type {Piece} */ piece) {
  const last = Number.isFinite(piece.end) ? (latest(history.bars, piece.end - INSTANT_S)?.time ?? 0) : piece.end;
  return between(history.notable, piece.time, piece.end).filter(
    ({ time, cause }) => cause !== "silence" || time < last,
  );
}

/** What the moment turned out to be, once the listener has said. */
export function inHindsight(/** @type {Opinions} */ { hindsights }, /** @type {Moment} */ { time, cause }) {
  const [early, late] = BEAT_NEAR_MOMENT_S;
  const [later] = cause === "pitch" || cause === "harmony" ? between(hindsights, time + early, time + late) : [];
  return later ? `In hindsight, ${outcome(later)}` : "";
}

/** The key in which the notes at this time are spelt. */
export function keyAt(/** @type {History} */ history, /** @type {string} */ listener, /** @type {number} */ time) {
  const { beats, chords } = history.of(listener);
  const [beat, chord] = [inForce(history, beats, time), inForce(history, chords, time)];
  const newer = beat && beat.time > (chord?.at ?? 0) ? beat : chord;
  return newer?.key ?? history.controls?.key ?? C_MAJOR;
}

export function sceneOf(/** @type {History} */ history, /** @type {string} */ listener, /** @type {Look} */ look) {
  const { time, edge, chosen } = look;
  const opinions = history.of(listener);
  const note = inForce(history, opinions.notes, time);
  const noteIsChosen = note !== undefined && chosen !== undefined && note.time >= chosen;
  return {
    history,
    listener,
    opinions,
    time,
    edge,
    chosen,
    /** The piece that is being played, or else the one before. */
    piece: latest(history.pieces, time),
    moment: inForce(history, history.moments, time),
    note,
    noteIsChosen,
    /** Of the chosen note, or else of the next. */
    guesses: noteIsChosen ? note.guesses : (latest(opinions.expectations, time)?.guesses ?? []),
    beat: inForce(history, opinions.beats, time),
    chord: inForce(history, opinions.chords, time),
    key: keyAt(history, listener, time),
  };
}
