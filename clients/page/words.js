// Names, words and colours for the listener's numbers.

export const PITCH_CLASSES = ["C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B"];
export const INK = {
  text: "#eef1fa",
  quiet: "#9aa5c4",
  rule: "#242c47",
  dim: "#39446b",
  glow: "#7fe3ff",
  harmony: "#ff9d7a",
};

// Blue to yellow, growing lighter all the way, so that it reads with any colour vision.
const RAMP = [
  [0, 52, 104, 226],
  [0.55, 92, 150, 255],
  [0.8, 205, 200, 200],
  [0.93, 255, 216, 77],
  [1, 255, 236, 130],
];
const SHADES = Array.from({ length: 101 }, (_, step) => {
  const upper = Math.max(
    1,
    RAMP.findIndex(([stop]) => stop >= step / 100),
  );
  const [from, to] = [RAMP[upper - 1], RAMP[upper]];
  const share = (step / 100 - from[0]) / (to[0] - from[0]);
  return `rgb(${[1, 2, 3].map((part) => Math.round(from[part] + share * (to[part] - from[part])))})`;
});

export const shade = (/** @type {number} */ surprise) => SHADES[Math.round(100 * surprise)];
export const noteName = (/** @type {number} */ pitch) => PITCH_CLASSES[pitch % 12] + (Math.floor(pitch / 12) - 1);
export const isBlack = (/** @type {number} */ pitch) => PITCH_CLASSES[pitch % 12].length > 1;
export const clock = (/** @type {number} */ seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export function percent(/** @type {number} */ probability) {
  return probability >= 0.01
    ? `${Math.round(100 * probability)}%`
    : `1 in ${Number((1 / probability).toPrecision(2)).toLocaleString("en")}`;
}

export function verdict(/** @type {number} */ surprise) {
  if (surprise < 0.5) return "as expected";
  if (surprise < 0.8) return "plausible";
  return surprise < 0.93 ? "unexpected" : "a surprise!";
}

export const STATES = {
  specific: "Specific: it expected one chord.",
  ambiguous: "Ambiguous: it was torn between chords.",
  vague: "Vague: it had no strong expectation.",
};
