// What the page's address asks for.

export const PICTURE_PANELS = ["roll", "surprise", "ic", "entropy", "dre"];
const PANELS = [...PICTURE_PANELS, "now", "moments", "harmony", "listeners"];
const OVERLAY_PANELS = ["roll", "surprise"];
const OFF = ["0", "false", "off", "no"];

const query = new URLSearchParams(location.search);
const isOn = (/** @type {string} */ name) => !OFF.includes(query.get(name)?.toLowerCase() ?? "0");

/** Not by the rules of a form, which would read a + as a space. */
function token() {
  const written = /^#token=(.+)/.exec(location.hash)?.[1] ?? null;
  try {
    return written && decodeURIComponent(written);
  } catch {
    return written; // It has a % of its own.
  }
}

const asked = [
  ...new Set(
    query
      .get("panels")
      ?.toLowerCase()
      .match(/[^,\s]+/g),
  ),
];
const known = asked.filter((name) => PANELS.includes(name));
const unknown = asked.filter((name) => !PANELS.includes(name));

export const address = {
  overlay: isOn("overlay"),
  stage: isOn("stage"),
  listener: query.get("listener") ?? "",
  token: token(),
  panels: known.length ? known : isOn("overlay") ? OVERLAY_PANELS : PANELS,
  fault: unknown.length ? `There is no panel “${unknown.join("” or “")}”. The panels are ${PANELS.join(", ")}.` : "",
};

/** Writes a choice into the address, so that it outlasts a reload. */
export function remember(/** @type {string} */ name, /** @type {string | null} */ value) {
  const url = new URL(location.href);
  if (value === null) url.searchParams.delete(name);
  else url.searchParams.set(name, value);
  history.replaceState(null, "", url);
}
