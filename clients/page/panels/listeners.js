// Each listener's answer to the same melody note. Choosing one shows the page through its ears.

/** @import { Answer } from "../opinions.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Key } from "../frames" */
import { remember } from "../address.js";
import { INK } from "../colours.js";
import { byId, element, List, setText } from "../dom.js";
import { inForce } from "../scene.js";
import { noteName } from "../spelling.js";
import { update } from "../state.js";
import { fillMeter } from "./now.js";

const DISAGREEMENT_BITS = 2;
const FULL_BITS = 10;

function choose(/** @type {string} */ listener) {
  update({ listener });
  remember("listener", listener);
}

const rows = new List(byId("listener-rows"), (/** @type {string} */ name) =>
  element(
    "button",
    { type: "button", onclick: () => choose(name) },
    element("b", {}, name),
    element("span", { className: "meter" }, element("i")),
    element("span"),
    element("small", { title: "Its first guess" }),
  ),
);

function disagreement(/** @type {{ name: string, note: Answer }[]} */ answers, /** @type {Key} */ key) {
  answers.sort((a, b) => a.note.ic - b.note.ic);
  const [calm, startled] = [answers[0], answers.at(-1)];
  if (!startled) return "";
  const apart = startled.note.ic - calm.note.ic;
  if (apart < DISAGREEMENT_BITS) return "They agree about this note.";
  const times = Math.round(2 ** apart).toLocaleString("en");
  return `They disagree: ${noteName(calm.note.pitch, key)} was ${times} times likelier to ${calm.name} than to ${startled.name}.`;
}

export function drawListeners(/** @type {Scene} */ { history, listener, time, key }) {
  const names = history.hello?.listeners ?? [];
  const answers = [];
  byId("listeners").hidden = names.length < 2;
  rows.show(names);
  for (const [name, row] of rows.children) {
    const note = inForce(history, history.of(name).notes, time);
    if (note) answers.push({ name, note });
    row.ariaPressed = String(name === listener);
    fillMeter(/** @type {HTMLElement} */ (row.querySelector("i")), (note?.ic ?? 0) / FULL_BITS, INK.melody);
    setText(row.children[2], note ? `${note.ic.toFixed(1)} bits` : "");
    setText(row.children[3], note?.guesses.length ? `${noteName(note.guesses[0].pitch, key)}?` : "");
  }
  setText("disagreement", disagreement(answers, key));
}
