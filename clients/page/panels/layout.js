// Which parts of the page are shown, and the buttons that change that.

import { address, PICTURE_PANELS, remember } from "../address.js";
import { byId, setText } from "../dom.js";
import { goLive } from "../looking.js";
import { wake } from "../play/synth.js";
import { forAudience, state, update } from "../state.js";

const STIRRED_MS = 3000;
const { body } = document;
const aside = byId("panels");
const sections = [...aside.querySelectorAll("section")];
let stirredAt = Number.NEGATIVE_INFINITY;

function setStage(/** @type {boolean} */ stage) {
  if (stage === state.stage) return;
  if (stage) goLive();
  update({ stage });
  remember("stage", stage ? "1" : null);
  // A phone may have no full screen, and a browser may refuse it.
  if (stage) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen();
}

const toggleDrawer = (/** @type {"desk" | "guide"} */ name) => update({ drawer: state.drawer === name ? null : name });

byId("stage").onclick = () => setStage(true);
byId("leave-stage").onclick = () => setStage(false);
byId("open-desk").onclick = () => toggleDrawer("desk");
byId("open-guide").onclick = () => toggleDrawer("guide");
byId("open-keys").onclick = () => update({ keys: !state.keys });
byId("dismiss").onclick = () => update({ notice: "" });
byId("sound").onclick = () => {
  wake();
  update({ sound: !state.sound });
};
document.onfullscreenchange = () => document.fullscreenElement || setStage(false);
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  if (state.stage) setStage(false);
  else if (state.drawer) update({ drawer: null });
  else goLive();
});
for (const type of ["pointermove", "pointerdown"]) {
  addEventListener(type, () => {
    stirredAt = performance.now();
  });
}

const asked = address.panels.flatMap((name) => sections.filter(({ dataset }) => dataset.panel === name));
for (const section of sections) section.classList.toggle("unasked", !asked.includes(section));
aside.append(...asked);
body.classList.toggle("overlay", address.overlay);
body.classList.toggle("no-panels", !asked.length);
body.classList.toggle("no-picture", !address.panels.some((name) => PICTURE_PANELS.includes(name)));
if (address.fault) console.warn(address.fault); // An audience is not shown it.

export function drawLayout() {
  const control = Boolean(state.live.hello?.control);
  const drawer = forAudience() || (state.drawer === "desk" && !control) ? null : state.drawer;
  body.dataset.link = state.link;
  body.dataset.drawer = drawer ?? "";
  body.classList.toggle("stage", state.stage);
  body.classList.toggle("stirred", performance.now() - stirredAt < STIRRED_MS);
  body.classList.toggle("with-keys", state.keys);
  body.classList.toggle("in-recording", state.recording !== null);
  for (const part of document.querySelectorAll("[data-control]")) part.toggleAttribute("hidden", !control);
  byId("desk").hidden = drawer !== "desk";
  byId("guide").hidden = drawer !== "guide";
  byId("open-desk").ariaExpanded = String(drawer === "desk");
  byId("open-guide").ariaExpanded = String(drawer === "guide");
  byId("open-keys").ariaExpanded = String(state.keys);
  byId("sound").ariaPressed = String(state.sound);
  byId("notice").hidden = !state.notice;
  setText("notice-text", state.notice);
}
