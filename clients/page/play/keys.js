// The piano keys on the page, and the computer's keyboard.

import { byId, element, isWriting, setText } from "../dom.js";
import { send } from "../link.js";
import { C_MAJOR, isBlack, noteName } from "../spelling.js";
import { inControl, state, update } from "../state.js";

const KEYS = 37;
// By place, not by letter, so that the keys lie like a piano's on any layout.
const LETTERS = [..."AWSEDFTGYHUJKOL"];
const TYPED = LETTERS.map((letter) => `Key${letter}`);
/** Where the letters start among the keys. */
const FIRST_TYPED = 12;
const [LOWEST_OCTAVE, HIGHEST_OCTAVE] = [24, 96];

/** @type {Map<string | number, number>} Each finger's pitch. */
const held = new Map();
const pitchOf = (/** @type {number} */ index) => state.octave - FIRST_TYPED + index;

function press(/** @type {string | number} */ finger, /** @type {number} */ pitch) {
  if (!held.has(finger) && send({ type: "note", pitch, velocity: 80, releases: true })) held.set(finger, pitch);
}

function lift(/** @type {string | number} */ finger) {
  const pitch = held.get(finger);
  if (held.delete(finger)) send({ type: "note", pitch, velocity: 0, releases: true });
}

function shift(/** @type {number} */ octaves) {
  update({ octave: Math.min(Math.max(state.octave + 12 * octaves, LOWEST_OCTAVE), HIGHEST_OCTAVE) });
}

function makeKey(/** @type {number} */ index) {
  const key = element(
    "button",
    { type: "button", className: isBlack(index) ? "black" : "", tabIndex: index === FIRST_TYPED ? 0 : -1 },
    element("kbd", {}, LETTERS[index - FIRST_TYPED] ?? ""),
    element("span"),
  );
  key.onpointerdown = ({ pointerId }) => press(pointerId, pitchOf(index));
  key.onpointerup = key.onpointerleave = ({ pointerId }) => lift(pointerId);
  key.onmousedown = (event) => event.preventDefault(); // With focus, it would take the arrow keys.
  key.onkeydown = ({ code }) => {
    if (code === "Enter" || code === "Space") press(code, pitchOf(index));
    if (code === "ArrowLeft" || code === "ArrowRight") keys[index + (code === "ArrowLeft" ? -1 : 1)]?.focus();
  };
  return key;
}

/** @type {HTMLButtonElement[]} */
const keys = Array.from({ length: KEYS }, (_, index) => makeKey(index));
byId("keys").append(...keys);
byId("lower").onclick = () => shift(-1);
byId("higher").onclick = () => shift(1);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || isWriting(event) || !inControl()) return;
  if (!event.code.startsWith("Key")) return;
  event.preventDefault(); // A menu that has the focus would jump to the letter.
  if (event.repeat) return;
  if (TYPED.includes(event.code)) press(event.code, state.octave + TYPED.indexOf(event.code));
  if (event.code === "KeyZ" || event.code === "KeyX") shift(event.code === "KeyZ" ? -1 : 1);
});
addEventListener("keyup", ({ code }) => lift(code));
addEventListener("blur", () => {
  for (const finger of held.keys()) lift(finger);
});

export function drawKeys(/** @type {{ pitch: number }[]} */ sounding) {
  const pitches = new Set(sounding.map(({ pitch }) => pitch));
  for (const [index, key] of keys.entries()) {
    const name = noteName(pitchOf(index), C_MAJOR);
    key.classList.toggle("sounding", pitches.has(pitchOf(index)));
    if (key.ariaLabel !== name) key.ariaLabel = name;
    setText(key.children[1], index % 12 ? "" : name);
  }
}
