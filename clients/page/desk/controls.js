// The controls. Each sends an event, and shows only what the `controls` frame says is in force.

/** @import { Key } from "../frames" */
import { button, element, row, setText } from "../dom.js";
import { send } from "../link.js";
import { keyName } from "../spelling.js";
import { state } from "../state.js";
import { Card } from "./card.js";

const MAX_TITLE_LENGTH = 200;
/** @type {Key[]} */
const KEYS = Array.from({ length: 24 }, (_, index) => ({ tonic: index % 12, mode: index < 12 ? "major" : "minor" }));
const CHANNELS = Array.from({ length: 16 }, (_, index) => String(index + 1));
const keyValue = (/** @type {Key | null} */ key) => (key ? `${key.tonic} ${key.mode}` : "");

const title = element("input", { type: "text", id: "title", ariaLabel: "Title", maxLength: MAX_TITLE_LENGTH });
const key = element("select", { id: "key" }, new Option("follow the music", ""));
const channel = element("select", { id: "channel" }, new Option("find it", ""));
const learning = element("input", { type: "checkbox", id: "learn" });
const recording = element("input", { type: "checkbox", id: "record" });
const fault = element("p", { className: "fault" });
const naming = element("form", { className: "row" }, title, element("button", {}, "Name"));
key.append(...KEYS.map((each) => new Option(keyName(each), keyValue(each))));
channel.append(...CHANNELS.map((number) => new Option(number, number)));

naming.addEventListener("submit", (event) => {
  event.preventDefault();
  send({ type: "title", name: title.value });
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
});
key.onchange = () => send({ type: "key", ...KEYS[key.selectedIndex - 1] });
channel.onchange = () => send({ type: "lead", channel: Number(channel.value) || null });
learning.onchange = () => send({ type: "learn", on: learning.checked });
recording.onchange = () => send({ type: "record", on: recording.checked });

/** The title's field is left alone while it holds words that have not been sent. */
let shownTitle = "";

function draw() {
  const { controls, openPiece, hello } = state.live;
  if (!controls) return;
  if (shownTitle !== (controls.title ?? "")) title.value = shownTitle = controls.title ?? "";
  title.placeholder = openPiece ? "This piece's title" : "The next piece's title";
  if (key.value !== keyValue(controls.key)) key.value = keyValue(controls.key);
  if (channel.value !== String(controls.melody_channel ?? "")) channel.value = String(controls.melody_channel ?? "");
  learning.checked = controls.learning;
  recording.checked = controls.recording || controls.recording_fault !== null;
  recording.disabled = !hello?.statuses.some(({ source }) => source === "recording");
  recording.title = recording.disabled ? "This service was started to store nothing." : "";
  setText(fault, controls.recording_fault ? `Not recording: ${controls.recording_fault}.` : "");
}

export const controls = new Card(
  "This piece",
  [
    naming,
    row(element("label", {}, "Key", key)),
    row(element("label", {}, "Melody channel", channel)),
    row(element("label", {}, learning, "Learning"), element("label", {}, recording, "Recording")),
    fault,
    row(
      button("New piece", () => send({ type: "reset" })),
      button("Panic", () => send({ type: "panic" })),
    ),
  ],
  { draw },
);
