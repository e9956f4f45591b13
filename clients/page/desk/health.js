// The state of each input and output, and of this page's own connection.

/** @import { Status } from "../frames" */
import { element, List, setText } from "../dom.js";
import { link } from "../link.js";
import { state } from "../state.js";
import { Card } from "./card.js";

const statuses = new List(element("ul", { id: "statuses" }), (/** @type {Status} */ { source, ok, cause }) =>
  element("li", { className: ok ? "" : "fault" }, ok ? "✓ " : "✕ ", element("b", {}, source), ` ${cause}`),
);
const connection = element("p", { id: "latency", className: "quiet" });
const refused = element("p", { id: "refused", className: "quiet" });

function draw() {
  const latency = Number.isNaN(link.latency) ? "–" : `${link.latency.toFixed(1)} ms`;
  statuses.show([...state.statuses.values()]);
  setText(connection, `Round trip ${latency} · frames missed ${state.missed}`);
  setText(refused, `Last refused: ${state.refusal || "nothing"}`);
}

export const health = new Card("Inputs and outputs", [statuses.parent, connection, refused], { draw });
