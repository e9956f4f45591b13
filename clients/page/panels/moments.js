// The most surprising moments of the piece that is being looked at.

/** @import { Moment } from "../frames" */
/** @import { Scene } from "../scene.js" */
import { byId, element, List, setText } from "../dom.js";
import { chooseMoment } from "../looking.js";
import { inHindsight, notableIn } from "../scene.js";
import { latest } from "../series.js";
import { shownHistory, state, update } from "../state.js";
import { clock, placeInScore, rareness } from "../words.js";

const [FEW, MANY] = [5, 50];

const list = new List(byId("moments"), (/** @type {Moment} */ moment) => {
  const began = latest(shownHistory().pieces, moment.time)?.time ?? 0;
  const choice = element(
    "button",
    { type: "button", onclick: () => chooseMoment(moment.time) },
    element("time", { title: placeInScore(moment) }, clock(moment.time - began)),
    element("span", {}, moment.why ?? ""),
    element("small", {}, rareness(moment.surprise)),
    element("em"),
  );
  return element("li", {}, choice);
});

byId("all-moments").onclick = () => update({ allMoments: !state.allMoments });

function absence(/** @type {Scene} */ { history }) {
  const predatesMoments = state.recording && !history.moments.length;
  return predatesMoments ? "This recording was made by a release that found no moments." : "Nothing has stood out yet.";
}

export function drawMoments(/** @type {Scene} */ scene) {
  const { history, piece, chosen } = scene;
  const best = piece ? notableIn(history, piece).sort((a, b) => b.surprise - a.surprise) : [];
  const [room, focused] = [state.allMoments ? MANY : FEW, list.focused];
  // One that the user is on stays, though better ones have come.
  list.show(best.filter((moment, rank) => rank < room || moment === focused));
  for (const [moment, item] of list.children) {
    const [choice] = item.children;
    choice.ariaCurrent = String(moment.time === chosen);
    setText(choice.children[3], inHindsight(scene.opinions, moment));
  }
  setText("no-moments", best.length ? "" : absence(scene));
  byId("all-moments").hidden = best.length <= FEW;
  setText("all-moments", state.allMoments ? "Fewer" : `Show ${Math.min(best.length, MANY)}`);
}
