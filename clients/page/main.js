// Connects the page's parts to the service, and draws them.

/** @import { Frame, Hello } from "./frames" */
import { byId, setText } from "./dom.js";
import { History } from "./history.js";
import { subscribe } from "./listener-client.js";
import { Operator } from "./operator.js";
import { Panels } from "./panels.js";
import { Playing } from "./playing.js";
import { Synth } from "./synth.js";
import { Timeline } from "./timeline.js";

const PANEL_MS = 80;
const LATE_SOUND_S = 0.5;
const query = new URLSearchParams(location.search);
const overlay = query.has("overlay") && query.get("overlay") !== "0";
const everything = overlay ? "roll,ic" : "roll,ic,entropy,dre,now,harmony,listeners,moments";
const shown = (query.get("panels") || everything).toLowerCase().split(/[, ]+/);

let history = new History();
let chosen = query.get("listener") ?? "";
let zero = 0;
/** @type {Synth | null} */
let synth = null;

function choose(/** @type {string} */ name) {
  chosen = name;
}

const send = (/** @type {object} */ event) => link.send(event);
export const timeline = new Timeline(shown, () => link.now());
const panels = new Panels((time) => timeline.show(time + 3, time), choose);
const operator = new Operator(send, choose);
const playing = new Playing(send);

function greet(/** @type {Hello} */ hello) {
  if (hello.zero !== zero) {
    history = new History();
    timeline.show(null);
  }
  zero = hello.zero;
  history.letGo(hello.time);
  if (!hello.listeners.includes(chosen)) choose(hello.listeners[0]);
  panels.listListeners(hello.listeners);
  playing.allowed = hello.control;
  for (const control of document.querySelectorAll("[data-control]")) control.toggleAttribute("hidden", !hello.control);
  if (!hello.control) byId("operator").hidden = true;
  byId("listeners").hidden = hello.listeners.length < 2 || !shown.includes("listeners");
}

export function receive(/** @type {Frame} */ frame) {
  if (frame.type === "hello") greet(frame);
  history.add(frame);
  operator.add(frame);
  if (frame.type === "sound" && (!frame.velocity || link.now() - frame.at < LATE_SOUND_S)) synth?.play(frame);
}

const link = subscribe({
  token: new URLSearchParams(location.hash.slice(1)).get("token"),
  onFrame: receive,
  onGap({ type, missed }) {
    operator.missed += missed;
    if (type === "sound") history.letGo(link.now());
  },
  onState(state) {
    document.body.dataset.link = state;
    setText("link", { connecting: "Connecting…", live: "Live", stale: "Not connected" }[state]);
  },
});

function arrange() {
  const aside = /** @type {HTMLElement} */ (document.querySelector("aside"));
  const sections = [...aside.querySelectorAll("section")];
  for (const section of sections) section.hidden ||= !shown.includes(section.dataset.panel ?? "");
  aside.append(...shown.flatMap((name) => sections.filter((section) => section.dataset.panel === name)));
  aside.hidden = !sections.some((section) => shown.includes(section.dataset.panel ?? ""));
  document.body.classList.toggle("overlay", overlay);
  document.body.classList.toggle("stage", query.has("stage"));
  byId("stage").onclick = () => {
    document.body.classList.add("stage");
    document.documentElement.requestFullscreen?.().catch(() => {});
  };
  document.onfullscreenchange = () => document.body.classList.toggle("stage", Boolean(document.fullscreenElement));
  addEventListener("keydown", ({ key }) => key === "Escape" && document.body.classList.remove("stage"));
  byId("sound").onclick = () => {
    synth?.audio.close();
    synth = synth ? null : new Synth();
    byId("sound").ariaPressed = String(Boolean(synth));
  };
}

let panelsDrawn = { at: 0, state: "" };

export function draw(/** @type {number} */ milliseconds) {
  timeline.draw(history, history.of(chosen));
  const state = `${history.version} ${chosen} ${timeline.pausedAt} ${panels.squares.width} ${link.latency}`;
  if (state === panelsDrawn.state || milliseconds - panelsDrawn.at < PANEL_MS) return;
  panelsDrawn = { at: milliseconds, state };
  panels.draw(history, chosen, timeline.time);
  operator.draw(link.latency, chosen);
  playing.draw(history.sounding);
  byId("invitation").hidden = history.bars.length > 0;
}

arrange();
requestAnimationFrame(function loop(milliseconds) {
  requestAnimationFrame(loop);
  draw(milliseconds);
});
