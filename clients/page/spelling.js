// Notes and chords spelt in their key, by the rule in listener/spelling.py. A test holds the two equal.

/** @import { Key } from "./frames" */

const FIFTHS = "FCGDAEB";
// Places on the line of fifths, where C is 0.
const [FLATTEST, SHARPEST] = [-7, 11];
const FLATTEST_TONICS = { major: -5, minor: -3 };
// From the tonic. Roots reach to the Neapolitan, but in a major key a lone chromatic note more often leads upwards.
const FLATTEST_ROOT = -5;
const FLATTEST_NOTES = { major: -3, minor: -5 };
const FLATTEST_LEADING_NOTE = -1; // The root of a diminished chord always does.

const modulo = (/** @type {number} */ number, /** @type {number} */ base) => ((number % base) + base) % base;
const placeOf = (/** @type {number} */ pitch, /** @type {number} */ flattest) =>
  flattest + modulo(7 * pitch - flattest, 12);

function spelling(/** @type {number} */ pitch, /** @type {Key} */ key, /** @type {number} */ flattest) {
  const tonic = placeOf(key.tonic, FLATTEST_TONICS[key.mode]);
  const place = placeOf(pitch, Math.min(Math.max(tonic + flattest, FLATTEST), SHARPEST - 11));
  const alteration = Math.floor((place + 1) / 7);
  return { name: FIFTHS[modulo(place + 1, 7)] + ["♭", "", "♯"][alteration + 1], alteration };
}

export const className = (/** @type {number} */ pitch, /** @type {Key} */ key) =>
  spelling(pitch, key, FLATTEST_ROOT).name;

export function noteName(/** @type {number} */ pitch, /** @type {Key} */ key) {
  const { name, alteration } = spelling(pitch, key, FLATTEST_NOTES[key.mode]);
  return name + (Math.floor((pitch - alteration) / 12) - 1);
}

export const keyName = (/** @type {Key} */ key) => `${className(key.tonic, key)} ${key.mode}`;

/** A numeral or a chord's symbol, with the signs that musicians read. */
export const engraved = (/** @type {string} */ name) => name.replaceAll("#", "♯").replaceAll("b", "♭");

/** The root is spelt again, since older recordings did not spell it in its key. */
export function chordName(/** @type {{ root: number, name: string }} */ { root, name }, /** @type {Key} */ key) {
  const symbol = name.replace(/^[A-G][#b]?/, "");
  return (
    spelling(root, key, /^(dim|m7b5)/.test(symbol) ? FLATTEST_LEADING_NOTE : FLATTEST_ROOT).name + engraved(symbol)
  );
}

export const isBlack = (/** @type {number} */ pitch) => [1, 3, 6, 8, 10].includes(pitch % 12);

/** @type {Key} For names that belong to no piece. */
export const C_MAJOR = { tonic: 0, mode: "major" };
