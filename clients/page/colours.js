// The canvases' colours. The style sheets have the same.

import { rarity } from "./listener-client.js";

export const INK = {
  night: "#0a0d18",
  text: "#eef1fa",
  quiet: "#9aa5c4",
  rule: "#242c47",
  dim: "#48547f",
  lit: "#c9ad4c",
  melody: "#8fb4ff",
  glow: "#7fe3ff",
  harmony: "#ff9d7a",
  surprise: "#ffd84d",
};

/** The rarity at which a meter or a colour is full: a little past one in a thousand. */
export const FULL_RARITY = 11;

// By rarity: blue to yellow, growing lighter all the way, so that it reads with any colour vision.
const RAMP = [
  [0, 52, 104, 226],
  [2.3, 92, 150, 255],
  [4, 195, 200, 215],
  [5, 255, 216, 77],
  [FULL_RARITY, 255, 236, 130],
];
const STEPS = 100;
const SHADES = Array.from({ length: STEPS + 1 }, (_, step) => {
  const level = (step / STEPS) * FULL_RARITY;
  const upper = RAMP.findIndex(([stop], index) => index > 0 && stop >= level);
  const [from, to] = [RAMP[upper - 1], RAMP[upper]];
  const share = (level - from[0]) / (to[0] - from[0]);
  return `rgb(${[1, 2, 3].map((part) => Math.round(from[part] + share * (to[part] - from[part])))})`;
});

/** From 0 to 1. */
export const fullness = (/** @type {number} */ surprise) => Math.min(rarity(surprise) / FULL_RARITY, 1);

export const shade = (/** @type {number} */ surprise) => SHADES[Math.round(STEPS * fullness(surprise))];
