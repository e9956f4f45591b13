// Over the picture: the legend while it is live, and otherwise what is being looked at and the way back.

/** @import { Scene } from "../scene.js" */
import { byId, setText } from "../dom.js";
import { goLive, startReplay, stopReplay } from "../looking.js";
import { wake } from "../play/synth.js";
import { inHindsight } from "../scene.js";
import { noteName } from "../spelling.js";
import { state } from "../state.js";
import { clock, momentWords, noteDetail, placeInScore, rareness } from "../words.js";

byId("go-live").onclick = goLive;
byId("replay").onclick = () => {
  wake();
  if (state.replay) stopReplay();
  else startReplay();
};

function subject(/** @type {Scene} */ { chosen, moment, note, noteIsChosen, key, opinions }) {
  if (chosen === undefined) return "";
  if (moment?.why)
    return [`${moment.why} (${rareness(moment.surprise)})`, inHindsight(opinions, moment)].filter(Boolean).join(". ");
  if (note && noteIsChosen) return `${noteName(note.pitch, key)}. ${noteDetail(note, key)}`;
  return moment ? momentWords(moment, key) : "";
}

function when(/** @type {Scene} */ { piece, time, chosen, moment }) {
  if (!piece) return "Before the first note";
  if (time >= piece.end) return "After the piece";
  return [clock((chosen ?? time) - piece.time), moment && placeInScore(moment)].filter(Boolean).join(", ");
}

export function drawCaption(/** @type {Scene} */ scene) {
  byId("legend").hidden = state.look !== null;
  byId("choice").hidden = state.look === null;
  byId("invitation").hidden = state.link !== "live" || scene.history.pieces.length > 0;
  setText("choice-time", when(scene));
  setText("choice-words", subject(scene));
  setText("replay", state.replay ? "■ Stop" : scene.chosen === undefined ? "▶ Play from here" : "▶ Replay");
}
