// The moment and the melody note at the time being looked at.

/** @import { Scene } from "../scene.js" */
import { fullness, shade } from "../colours.js";
import { byId, setText } from "../dom.js";
import { noteName } from "../spelling.js";
import { state } from "../state.js";
import { momentVerdict, momentWords, noteDetail, noteVerdict, rareness } from "../words.js";

/** @param {HTMLElement} bar @param {number} share @param {string} colour */
export function fillMeter(bar, share, colour) {
  bar.style.width = `${100 * Math.min(share, 1)}%`;
  bar.style.background = colour;
}

/** The operator's choice, or else the listener's own, in a piece with several channels. */
function melodyChannel() {
  const named = state.live.controls?.melody_channel;
  const found = state.statuses.get("melody")?.cause.match(/channel \d.*/)?.[0];
  return named ? `· channel ${named}` : found ? `· taken from ${found}` : "";
}

export function drawNow(/** @type {Scene} */ { moment, note, key, chosen, noteIsChosen }) {
  const surprise = moment?.surprise ?? 0;
  setText("now-verdict", moment ? momentVerdict(moment) : "–");
  setText("now-rareness", moment ? rareness(surprise) : "");
  setText("now-why", moment ? momentWords(moment, key) : "");
  fillMeter(byId("now-meter"), fullness(surprise), shade(surprise));
  setText("now-which", chosen !== undefined && !noteIsChosen ? "Melody before it" : "Melody");
  setText("now-channel", state.look || state.recording ? "" : melodyChannel());
  setText("now-note", note ? noteName(note.pitch, key) : "–");
  setText("now-word", note ? noteVerdict(note) : "");
  setText("now-detail", note ? noteDetail(note, key) : "");
}
