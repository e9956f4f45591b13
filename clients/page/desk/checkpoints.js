// Saving what the listener has learnt, and returning to it.

import { button, element, List, row } from "../dom.js";
import { state, update } from "../state.js";
import { Card } from "./card.js";
import { ask } from "./requests.js";

const name = element("input", { type: "text", ariaLabel: "Checkpoint's name", placeholder: "Name", required: true });
const saving = element("form", { className: "row" }, name, element("button", {}, "Save"));
const menu = element("select", { ariaLabel: "Saved checkpoints" });
const options = new List(menu, (/** @type {string} */ saved) => new Option(saved, saved));
const returning = row(menu, button("Return to it", returnTo));

async function refresh() {
  update({ checkpoints: (await ask({ type: "checkpoints" })).result });
}

saving.addEventListener("submit", (event) => {
  event.preventDefault();
  const chosen = name.value.trim();
  const replace = state.checkpoints.includes(chosen);
  if (replace && !confirm(`Replace the checkpoint “${chosen}”? What it holds now will be lost.`)) return;
  checkpoints.attempt(`Saving ${chosen}…`, async () => {
    await ask({ type: "save_checkpoint", name: chosen, replace });
    await refresh();
    name.value = "";
    return `Saved ${chosen}.`;
  });
});

function returnTo() {
  const chosen = menu.value;
  if (state.live.openPiece && !confirm(`End this piece, and return to “${chosen}”?`)) return;
  checkpoints.attempt(`Returning to ${chosen}…`, async () => {
    await ask({ type: "return_to_checkpoint", name: chosen });
    return `Returned to ${chosen}. The memory that was in use is kept.`;
  });
}

function draw() {
  options.show(state.checkpoints);
  returning.hidden = !state.checkpoints.length;
}

const about = element(
  "p",
  { className: "quiet" },
  "What the listener has learnt so far. Save one before a soundcheck.",
);
export const checkpoints = new Card("Checkpoints", [about, saving, returning], { draw, refresh });
