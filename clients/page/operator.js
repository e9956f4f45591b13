// The operator's drawer: controls, the state of each input, and the last refusal.

/** @import { Frame, Status } from "./frames" */
import { byId, element, setText } from "./dom.js";
import { PITCH_CLASSES } from "./words.js";

const select = (/** @type {string} */ id) => /** @type {HTMLSelectElement} */ (byId(id));
const learning = /** @type {HTMLInputElement} */ (byId("learn"));

export class Operator {
  /** @type {Map<string, Status>} */ statuses = new Map();
  missed = 0;

  /** @param {(event: object) => void} send @param {(name: string) => void} choose */
  constructor(send, choose) {
    byId("operate").onclick = () => {
      byId("operator").hidden = !byId("operator").hidden;
      byId("operate").ariaExpanded = String(!byId("operator").hidden);
    };
    byId("reset").onclick = () => send({ type: "reset" });
    byId("panic").onclick = () => send({ type: "panic" });
    learning.onchange = () => send({ type: "learn", on: learning.checked });
    for (const mode of ["major", "minor"])
      select("key").append(...PITCH_CLASSES.map((name, tonic) => new Option(`${name} ${mode}`, `${tonic} ${mode}`)));
    select("key").onchange = () => {
      const [tonic, mode] = select("key").value.split(" ");
      send(mode ? { type: "key", tonic: Number(tonic), mode } : { type: "key" });
    };
    select("listener").onchange = () => choose(select("listener").value);
  }

  add(/** @type {Frame} */ frame) {
    if (frame.type === "hello") {
      select("listener").replaceChildren(...frame.listeners.map((name) => new Option(name, name)));
      this.statuses.clear();
      for (const status of frame.statuses) this.add(status);
    } else if (frame.type === "error") {
      setText("refused", `${frame.cause} (${frame.source})`);
    } else if (frame.type === "controls") {
      select("key").value = frame.key ? `${frame.key.tonic} ${frame.key.mode}` : "";
      learning.checked = frame.learning;
    } else if (frame.type === "status") {
      if (frame.source === "player") setText("programme", frame.cause);
      this.statuses.set(frame.source, frame);
      const items = [...this.statuses.values()].map(({ source, ok, cause }) =>
        Object.assign(element("li", `${ok ? "✓" : "✕"} `, element("b", source), ` ${cause}`), {
          className: ok ? "" : "fault",
        }),
      );
      byId("statuses").replaceChildren(...items);
    }
  }

  draw(/** @type {number} */ latency, /** @type {string} */ chosen) {
    setText("latency", Number.isNaN(latency) ? "–" : `${latency.toFixed(1)} ms`);
    setText("gaps", String(this.missed));
    if (select("listener").value !== chosen) select("listener").value = chosen;
  }
}
