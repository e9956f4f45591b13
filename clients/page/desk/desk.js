// The operator's desk. To add to it, write a Card in a file of its own and list it here.

import { byId } from "../dom.js";
import { inControl, state } from "../state.js";
import { checkpoints } from "./checkpoints.js";
import { controls } from "./controls.js";
import { health } from "./health.js";
import { performances } from "./performances.js";
import { show } from "./show.js";

const CARDS = [show, controls, checkpoints, performances, health];
const desk = byId("desk");
desk.append(...CARDS.map(({ node }) => node));

let refreshedFor = "";

export function drawDesk() {
  const piece = state.live.pieces.at(-1);
  const occasion = !desk.hidden && inControl() ? `${piece?.time} ${piece?.end} ${piece?.title}` : "";
  for (const card of desk.hidden ? [] : CARDS) {
    if (card.refresh && occasion && occasion !== refreshedFor) card.attempt("", card.refresh);
    card.node.disabled = !inControl();
    card.draw();
  }
  refreshedFor = occasion;
}
