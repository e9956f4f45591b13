// The curves under the roll, on its time axis.

/** @import { History, Opinions } from "./history.js" */
/** @import { View } from "./timeline.js" */
import { between, latest } from "./history.js";
import { INK, shade } from "./words.js";

const LONGEST_STEP_S = 2;

/** @type {Record<string, { title: string, unit: string, top: number, colour: string, series: (opinions: Opinions) => any[] }>} */
export const LANES = {
  ic: { title: "Surprise", unit: "bits of IC", top: 12, colour: INK.text, series: (opinions) => opinions.notes },
  entropy: {
    title: "Uncertainty",
    unit: "bits of entropy",
    top: 5,
    colour: INK.glow,
    series: (opinions) => opinions.notes,
  },
  dre: { title: "Harmonic surprise", unit: "DRE", top: 5, colour: INK.harmony, series: (opinions) => opinions.beats },
};

/** @param {View} view @param {string} field @param {number} top @param {number} height @param {History} history @param {Opinions} opinions */
export function drawLane(view, field, top, height, history, opinions) {
  const { pen, em } = view;
  const lane = LANES[field];
  const floor = top + height - 2;
  const y = (/** @type {number} */ value) => floor - (height - 8) * Math.min(value / lane.top, 1);
  const points = between(lane.series(opinions), view.from - LONGEST_STEP_S, view.to);
  pen.fillStyle = INK.rule;
  pen.fillRect(0, top, view.width, 1);
  if (field === "ic") {
    for (const note of points) {
      pen.fillStyle = shade(note.surprise);
      pen.fillRect(view.x(note.time), y(note.ic), em / 4, floor - y(note.ic) + 1);
    }
    // The other listeners' verdicts on the same notes.
    pen.fillStyle = INK.text;
    for (const other of history.listeners.values()) {
      for (const note of other === opinions ? [] : between(other.notes, view.from, view.to))
        pen.fillRect(view.x(note.time) - 1, y(note.ic), em / 4 + 2, 1.5);
    }
  } else {
    pen.beginPath();
    points.forEach((point, index) => {
      const end = Math.min(points[index + 1]?.time ?? view.to, point.time + LONGEST_STEP_S);
      if (!index || point.time - points[index - 1].time > LONGEST_STEP_S) pen.moveTo(view.x(point.time), floor);
      pen.lineTo(view.x(point.time), y(point[field]));
      pen.lineTo(view.x(end), y(point[field]));
      if (end !== points[index + 1]?.time) pen.lineTo(view.x(end), floor);
    });
    pen.fillStyle = `${lane.colour}26`;
    pen.strokeStyle = lane.colour;
    pen.fill();
    pen.stroke();
  }
  const value = latest(points, view.to)?.[field];
  pen.fillStyle = lane.colour;
  pen.fillText(lane.title, view.present + 0.6 * em, top + height / 2 - 0.65 * em);
  pen.fillStyle = INK.quiet;
  pen.fillText(`${value?.toFixed(1) ?? "–"} ${lane.unit}`, view.present + 0.6 * em, top + height / 2 + 0.65 * em);
}

/** Bar lines, silences, triggers and new pieces. */
export function drawMarks(
  /** @type {View} */ view,
  /** @type {number} */ labelY,
  /** @type {History} */ history,
  /** @type {Opinions} */ opinions,
) {
  const { pen, em, height } = view;
  for (const beat of between(opinions.beats, view.from, view.to)) {
    pen.fillStyle = beat.position === 1 ? "#ffffff1a" : "#ffffff08";
    pen.fillRect(view.x(beat.time), 2.6 * em, 1, height);
  }
  for (const mark of between(history.marks, view.from - 2, view.to)) {
    const trigger = mark.kind === "trigger";
    pen.fillStyle = trigger ? shade(1) : INK.quiet;
    for (let y = 2.6 * em; y < height; y += 10) pen.fillRect(view.x(mark.time), y, 1, 4);
    pen.fillText(
      mark.label,
      view.x(mark.time) - pen.measureText(mark.label).width - 4,
      labelY - (trigger ? 1.2 * em : 0),
    );
  }
}
