// The ways to play into the listener or, for a watcher, why there are none.

/** @import { Scene } from "../scene.js" */
import { address } from "../address.js";
import { byId, setText } from "../dom.js";
import { barsBetween } from "../scene.js";
import { inControl, state } from "../state.js";
import "./files.js";
import { drawKeys } from "./keys.js";
import { drawMicrophone } from "./microphone.js";
import "./midi.js";

function whyWatching() {
  if (state.live.hello?.control !== false) return "";
  return address.token
    ? "You can only watch: the token in the address is not this service's, or this is a relay. A service that makes its own token makes a new one at each start."
    : "You are watching. Playing needs the service's token: add #token=… to the address of its own page.";
}

function aboutFile() {
  const playing = inControl() && state.live.controls?.playing;
  if (state.reading) return `Reading ${state.reading}…`;
  // A file that `listener play` sends can be played along with.
  const givesWay = playing && state.statuses.get("player")?.cause === `Playing ${playing}`;
  return givesWay ? `A note of your own ends the file: ${playing}` : "";
}

export function drawFooter(/** @type {Scene} */ { history, time }) {
  setText("watching", whyWatching());
  setText(
    "invitation-detail",
    inControl()
      ? "Play the keys, sing into the microphone, plug in a keyboard, or drop a MIDI file here."
      : whyWatching(),
  );
  setText("input-note", aboutFile() || state.midi);
  byId("instruments").toggleAttribute("disabled", !inControl());
  drawMicrophone();
  drawKeys(state.link === "live" || state.recording ? barsBetween(history, time, time) : []);
}
