// The header: whether this is live, and which piece it is.

/** @import { Scene } from "../scene.js" */
import { byId, setText } from "../dom.js";
import { send } from "../link.js";
import { togglePause } from "../looking.js";
import { inControl, state } from "../state.js";
import { clock } from "../words.js";

const CATCHING_UP_MS = 300;
const LOST = "Not live: the connection is lost. Trying again…";

byId("pause").onclick = togglePause;
byId("stop").onclick = () => send({ type: "stop" });

function standing() {
  if (state.recording) return "Past performance";
  if (state.link !== "live" && state.starting) return "Starting…";
  if (state.link !== "live") return state.link === "stale" ? "Not connected" : "Connecting…";
  if (state.look) return state.replay ? "Replay" : "Paused";
  return performance.now() - state.caughtUpAt < CATCHING_UP_MS ? "Catching up…" : "Live";
}

/** Between pieces, a live page names the one to come. */
function programme(/** @type {Scene} */ { piece, time, history }) {
  if (state.recording) return history.pieces[0]?.title ?? `Performance ${state.recording.number}`;
  const playing = piece !== undefined && time < piece.end;
  const coming = state.look || playing ? null : (history.controls?.playing ?? history.controls?.title);
  if (coming) return `Next: ${coming}`;
  if (!piece) return "";
  return playing ? (piece.title ?? "") : `${piece.title ?? "The piece"} has ended`;
}

export function drawHeader(/** @type {Scene} */ scene) {
  const { piece, time, chosen } = scene;
  setText("link", standing());
  setText("stale", state.starting ? `Starting: ${state.starting}` : LOST);
  byId("link").classList.toggle("live", standing() === "Live");
  setText("programme", programme(scene));
  byId("programme").title = programme(scene);
  setText("clock", piece && time < piece.end ? clock((chosen ?? time) - piece.time) : "");
  byId("pause").ariaPressed = String(state.look !== null && !state.replay);
  byId("stop").hidden = !(inControl() && state.live.controls?.playing);
}
