// Says, to everyone, that a microphone is live, and how loud it is.

import { byId, setText } from "../dom.js";
import { isHearing, state } from "../state.js";

const RANGE_DB = 60;
const WORDS = { good: "Microphone on", quiet: "Too quiet", clipping: "Too loud: clipping" };

export function drawHearing() {
  const level = isHearing() && state.microphone !== "starting" ? state.level : null;
  const own = state.microphone !== "off";
  byId("hearing").hidden = !level && !own;
  byId("hearing").dataset.state = level?.state ?? "starting";
  byId("hearing-level").style.width = `${level ? Math.max(100 * (1 + level.peak / RANGE_DB), 0) : 0}%`;
  byId("hearing-off").hidden = !own;
  setText("hearing-words", level ? WORDS[level.state] : "Starting…");
  byId("sound").toggleAttribute("disabled", own || isHearing());
  byId("sound").title =
    own || isHearing() ? "The page is silent while a microphone is on, so that it is not heard" : "";
}
