// The show: each output's level as it moves, a button for each trigger, and blackout.

import { button, element, List, row, setText } from "../dom.js";
import { inControl, state } from "../state.js";
import { Card } from "./card.js";
import { ask, connectToDesk } from "./requests.js";

/**
 * @typedef {{ name: string, to: string, level: number, colour: string | null }} Output
 * @typedef {{ blackout: boolean, triggers: string[], outputs: Output[] }} Levels
 */

const LOOK_EVERY_MS = 40;
const RETRY_MS = 1000;

const request = (/** @type {object} */ asked) => show.attempt("", async () => void (await ask(asked)));

const blackout = button("Blackout", () => request({ type: "blackout", on: blackout.ariaPressed !== "true" }));
blackout.id = "blackout";
const lastSave = element("span", { id: "last-save" });
const cues = new List(row(), (/** @type {string} */ name) =>
  button(`Fire ${name}`, () => request({ type: "fire", name })),
);
const strips = new List(element("ul", { id: "levels" }), (/** @type {number} */ _place) =>
  element(
    "li",
    {},
    element("div", { className: "lamp" }),
    element("div", { role: "meter" }),
    element("b"),
    element("small"),
  ),
);

/** @param {HTMLElement} strip @param {Output} output */
function drawStrip(strip, { name, to, level, colour }) {
  const [lamp, meter, label, route] = /** @type {HTMLElement[]} */ ([...strip.children]);
  const percent = Math.round(100 * level);
  lamp.style.background = colour ?? `hsl(0 0% ${percent}%)`;
  meter.style.setProperty("--level", `${percent}%`);
  Object.assign(meter, { ariaLabel: name, ariaValueNow: String(percent) });
  setText(label, name);
  setText(route, to);
}

function drawLevels(/** @type {Levels} */ { blackout: dark, triggers, outputs }) {
  show.node.hidden = !triggers.length && !outputs.length && !dark;
  blackout.ariaPressed = String(dark);
  strips.parent.classList.toggle("blacked-out", dark);
  cues.show(triggers);
  strips.show([...outputs.keys()]);
  for (const [place, strip] of strips.children) drawStrip(strip, outputs[place]);
}

let watching = false;

/** Asks again after each answer, for as long as the desk is open. So a slow link gets fewer levels, not older ones. */
function watch() {
  const socket = connectToDesk();
  const look = () => (show.node.closest("#desk[hidden]") ? socket.close() : socket.send('{"type": "levels"}'));
  watching = true;
  socket.onopen = look;
  socket.onmessage = ({ data }) => {
    drawLevels(JSON.parse(data).result);
    setTimeout(look, show.node.hidden ? RETRY_MS : LOOK_EVERY_MS);
  };
  socket.onclose = () => setTimeout(() => (watching = false), RETRY_MS);
}

function draw() {
  const status = state.statuses.get("settings");
  setText(lastSave, status?.cause ?? "");
  lastSave.className = status?.ok ? "quiet" : "fault";
  if (!watching && inControl()) watch();
}

export const show = new Card("Show", [row(blackout, cues.parent, lastSave), strips.parent], { draw });
show.node.classList.add("whole");
show.node.hidden = true;
