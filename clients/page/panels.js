// The side panels: the last note, harmony, the listeners side by side, and the most surprising moments.

/** @import { Answer, History, Opinions } from "./history.js" */
import { byId, element, Surface, setText } from "./dom.js";
import { after, latest } from "./history.js";
import { drawSquares } from "./squares.js";
import { clock, noteName, PITCH_CLASSES, percent, STATES, shade, verdict } from "./words.js";

const DISAGREEMENT_BITS = 2;

function fill(/** @type {HTMLElement} */ bar, /** @type {number} */ surprise) {
  bar.style.width = `${Math.max(2, 100 * surprise)}%`;
  bar.style.background = shade(surprise);
}

export class Panels {
  squares = new Surface("squares");
  /** @type {Answer[]} */ moments = [];
  /** @type {Map<string, HTMLButtonElement>} */ rows = new Map();

  /** @param {(time: number) => void} visit @param {(name: string) => void} choose */
  constructor(visit, choose) {
    this.visit = visit;
    this.choose = choose;
  }

  listListeners(/** @type {string[]} */ names) {
    this.rows = new Map(
      names.map((name) => {
        const meter = Object.assign(element("span", element("i")), { className: "meter" });
        const row = element("button", element("b", name), meter, element("span"), element("small"));
        row.onclick = () => this.choose(name);
        return [name, row];
      }),
    );
    byId("listener-rows").replaceChildren(...this.rows.values());
  }

  /** @param {History} history @param {string} chosen @param {number} time */
  draw(history, chosen, time) {
    const opinions = history.of(chosen);
    this.drawNote(latest(opinions.notes, time));
    this.drawHarmony(opinions, time);
    this.drawListeners(history, chosen, time);
    if (this.moments !== opinions.moments) this.drawMoments(opinions.moments);
  }

  drawNote(/** @type {Answer | undefined} */ note) {
    if (!note) return;
    setText("now-note", noteName(note.pitch));
    setText("now-word", verdict(note.surprise));
    fill(byId("now-meter"), note.surprise);
    const [best] = note.guesses;
    const instead =
      !best || best.pitch === note.pitch
        ? "That was its first guess."
        : `It expected ${noteName(best.pitch)} (${percent(best.probability)}).`;
    setText("now-detail", `The listener's odds for this note: ${percent(2 ** -note.ic)}. ${instead}`);
  }

  drawHarmony(/** @type {Opinions} */ { beats, chords }, /** @type {number} */ time) {
    const [beat, chord] = [latest(beats, time), latest(chords, time)];
    const key = beat?.key ?? chord?.key;
    setText(
      "key-and-tempo",
      [key && `${PITCH_CLASSES[key.tonic]} ${key.mode}`, beat && `${Math.round(beat.tempo)} bpm`]
        .filter(Boolean)
        .join(" · "),
    );
    setText("chord", chord?.name ?? "–");
    setText("roman", chord?.roman ?? "");
    setText("state", beat ? STATES[beat.state] : "No beat yet.");
    const guesses =
      chord?.next.slice(0, 3).map((guess) => element("span", `${guess.name} ${percent(guess.probability)}`)) ?? [];
    byId("next-chords").replaceChildren(guesses.length ? "Next" : "", ...guesses);
    const end = after(beats, time);
    drawSquares(this.squares, beats.slice(Math.max(0, end - 40), end));
  }

  /** @param {History} history @param {string} chosen @param {number} time */
  drawListeners(history, chosen, time) {
    const verdicts = [];
    for (const [name, row] of this.rows) {
      const note = latest(history.of(name).notes, time);
      row.ariaPressed = String(name === chosen);
      if (!note) continue;
      verdicts.push({ name, note });
      fill(/** @type {HTMLElement} */ (row.querySelector("i")), Math.min(note.ic / 8, 1));
      row.children[2].textContent = `${note.ic.toFixed(1)} bits`;
      row.children[3].textContent = note.guesses.length ? `${noteName(note.guesses[0].pitch)}?` : "";
    }
    const [calm, startled] = [verdicts.sort((a, b) => a.note.ic - b.note.ic)[0], verdicts.at(-1)];
    if (!startled) return;
    const apart = startled.note.ic - calm.note.ic;
    const odds = `They disagree: ${noteName(calm.note.pitch)} was ${Math.round(2 ** apart).toLocaleString("en")} times likelier to ${calm.name} than to ${startled.name}.`;
    setText("disagreement", apart < DISAGREEMENT_BITS ? "They agree about this note." : odds);
  }

  drawMoments(/** @type {Answer[]} */ moments) {
    this.moments = moments;
    const items = moments.map((note) => {
      const instead = note.guesses.length ? `, not ${noteName(note.guesses[0].pitch)}` : "";
      const button = element(
        "button",
        element("time", clock(note.time)),
        noteName(note.pitch) + instead,
        element("small", `${note.ic.toFixed(1)} bits`),
      );
      button.onclick = () => this.visit(note.time);
      return element("li", button);
    });
    byId("moments").replaceChildren(...items);
  }
}
