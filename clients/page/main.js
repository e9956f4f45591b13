// Draws the state: the picture on every frame of the display, and the rest often enough to read.

import { drawDesk } from "./desk/desk.js";
import { currentLook } from "./looking.js";
import { drawCaption } from "./panels/caption.js";
import { drawHarmony } from "./panels/harmony.js";
import { drawHeader } from "./panels/header.js";
import { drawHearing } from "./panels/hearing.js";
import { drawLayout } from "./panels/layout.js";
import { drawListeners } from "./panels/listeners.js";
import { drawMoments } from "./panels/moments.js";
import { drawNow } from "./panels/now.js";
import { drawTip } from "./picture/gestures.js";
import { drawOverview } from "./picture/overview.js";
import { drawPicture } from "./picture/picture.js";
import { drawFooter } from "./play/footer.js";
import "./play/replay.js";
import { sceneOf } from "./scene.js";
import { shownHistory, shownListener, state } from "./state.js";

const PANEL_MS = 100;
const PANELS = [
  drawLayout,
  drawHeader,
  drawHearing,
  drawCaption,
  drawOverview,
  drawNow,
  drawMoments,
  drawHarmony,
  drawListeners,
  drawDesk,
  drawFooter,
];

let panelsDrawnAt = 0;

export function draw(/** @type {number} */ milliseconds) {
  const scene = sceneOf(shownHistory(), shownListener(), currentLook());
  drawPicture(scene);
  drawTip(scene);
  if (!state.touched && milliseconds - panelsDrawnAt < PANEL_MS) return;
  state.touched = false;
  panelsDrawnAt = milliseconds;
  for (const drawPanel of PANELS) drawPanel(scene);
}

// The token is read once. A reload loses nothing, since the service sends the piece again.
addEventListener("hashchange", () => location.reload());

requestAnimationFrame(function loop(milliseconds) {
  requestAnimationFrame(loop);
  draw(milliseconds);
});
