// Past performances: listed, opened in the page's own view, and downloaded.

/** @import { Performance } from "../state.js" */
import { button, element, List, row } from "../dom.js";
import { History } from "../history.js";
import { lookAt } from "../looking.js";
import { state, update } from "../state.js";
import { clock } from "../words.js";
import { Card } from "./card.js";
import { ask } from "./requests.js";

const OPENING_S = 8;
const DOWNLOAD_MS = 60_000;
const FORMS = [
  { label: "Report", format: "html", suffix: "html", fewest: 1, most: 200 },
  { label: "Compare", format: "html", suffix: "html", fewest: 2, most: 2, beside: true },
  { label: "MIDI", format: "midi", suffix: "mid", fewest: 1, most: 1 },
  { label: "CSV", format: "csv", suffix: "csv", fewest: 1, most: 200 },
];
const DATE = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/** @type {Set<number>} */
const ticked = new Set();

function line(/** @type {Performance} */ { number, began, seconds, title }) {
  const name = title ?? `Performance ${number}`;
  const tick = element("input", { type: "checkbox", checked: ticked.has(number) });
  tick.onchange = () => (tick.checked ? ticked.add(number) : ticked.delete(number));
  const about = element("small", {}, `No. ${number} · ${DATE.format(1000 * began)} · ${clock(seconds)}`);
  const opener = Object.assign(
    button("Open", () => open(number, name)),
    { ariaLabel: `Open ${name}` },
  );
  return element("li", {}, element("label", {}, tick, element("span", {}, name, about)), opener);
}

function open(/** @type {number} */ number, /** @type {string} */ name) {
  performances.attempt(`Opening ${name}…`, async () => {
    const { file } = await ask({ type: "export", numbers: [number], format: "jsonl", sounds: true });
    const history = new History(Number.POSITIVE_INFINITY);
    for (const text of (await file.text()).split("\n")) if (text) history.add(JSON.parse(text));
    update({ recording: { number, history }, drawer: null });
    lookAt(Math.min(OPENING_S, history.bars.at(-1)?.time ?? 0));
  });
}

function download(/** @type {(typeof FORMS)[number]} */ { format, suffix, beside }) {
  const numbers = [...ticked].sort((a, b) => a - b);
  const name = `${numbers.length > 1 ? "performances" : "performance"}-${numbers.slice(0, 8).join("-")}.${suffix}`;
  const which = beside ? { numbers: [numbers[1]], beside: numbers[0] } : { numbers };
  performances.attempt(`Making ${name}…`, async () => {
    const href = URL.createObjectURL((await ask({ type: "export", format, ...which })).file);
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
    return `Downloaded ${name}.`;
  });
}

/** With `older`, it adds to the list. */
async function fetchList(older = false) {
  const known = older ? state.performances : [];
  const { result } = await ask({ type: "performances", before: known.at(-1)?.number });
  /** @type {Performance[]} */
  const found = [...known, ...result.performances];
  // A line whose performance has not changed is kept, with its focus.
  const kept = new Map(state.performances.map((past) => [JSON.stringify(past), past]));
  update({ performances: found.map((past) => kept.get(JSON.stringify(past)) ?? past), olderPerformances: result.more });
  for (const number of ticked) if (!found.some((past) => past.number === number)) ticked.delete(number);
}

const list = new List(element("ul", { id: "performances" }), line);
const none = element("p", { className: "quiet" }, "Nothing has been recorded yet.");
const older = button("Older", () => performances.attempt("", () => fetchList(true)));
const buttons = FORMS.map((form) => button(form.label, () => download(form)));
const downloads = row(element("span", { className: "quiet" }, "Ticked:"), ...buttons, older);

function draw() {
  list.show(state.performances);
  none.hidden = state.performances.length > 0 || performances.outcome.textContent !== "";
  downloads.hidden = !state.performances.length;
  older.hidden = !state.olderPerformances;
  for (const [index, { fewest, most }] of FORMS.entries())
    buttons[index].disabled = ticked.size < fewest || ticked.size > most;
}

export const performances = new Card("Past performances", [none, list.parent, downloads], { draw, refresh: fetchList });
performances.node.classList.add("wide");
