// The page's one state. Frames and the user change it, and everything on the page is drawn from it.

/** @import { Level, Status } from "./frames" */
/** @import { LinkState } from "./listener-client.js" */
/**
 * @typedef {object} Look Where the user is looking, when that is not the present.
 * @property {number} time Every panel speaks of this time.
 * @property {number} edge The time at the picture's right edge.
 * @property {number} [chosen] The time of the moment or note that was picked.
 */
/**
 * @typedef {object} Replay
 * @property {number} from
 * @property {number} to
 * @property {number} began By `performance.now()`.
 * @property {Look | null} afterwards Where to look when it is over; with null, where it stopped.
 */
/** @typedef {{ number: number, began: number, seconds: number, title: string | null }} Performance */
import { address } from "./address.js";
import { History } from "./history.js";

export const state = {
  link: /** @type {LinkState} */ ("connecting"),
  /** What a service that is not yet open is doing. */
  starting: "",
  /** What the service has said. */
  live: new History(),
  /** A past performance, which is shown in its place. */
  recording: /** @type {{ number: number, history: History } | null} */ (null),
  look: /** @type {Look | null} */ (null),
  replay: /** @type {Replay | null} */ (null),
  listener: address.listener,

  statuses: /** @type {Map<string, Status>} */ (new Map()),
  refusal: "",
  missed: 0,
  /** When a frame from before this connection last came, by `performance.now()`. */
  caughtUpAt: Number.NEGATIVE_INFINITY,
  notice: address.fault,

  stage: address.stage,
  sound: false,
  /** What is open beside the picture. */
  drawer: /** @type {"desk" | "guide" | null} */ (null),
  /** Whether a small screen shows the piano keys. */
  keys: false,
  allMoments: false,
  /** The pitch that the letter A plays. */
  octave: 60,
  /** What Web MIDI is doing, in words. */
  midi: "",
  /** This page's own. */
  microphone: /** @type {"off" | "starting" | "on"} */ ("off"),
  /** What the user chose for it to hear. */
  instrument: "",
  /** The latest of any microphone that the service hears, and when it came, by `performance.now()`. */
  level: /** @type {Level | null} */ (null),
  levelAt: Number.NEGATIVE_INFINITY,
  /** The name of a file that the service has yet to accept. */
  reading: "",
  checkpoints: /** @type {string[]} */ ([]),
  performances: /** @type {Performance[]} Newest first. */ ([]),
  olderPerformances: false,

  /** Set when the user has changed something, which should show at once. */
  touched: true,
};

export function update(/** @type {Partial<typeof state>} */ changes) {
  Object.assign(state, changes, { touched: true });
}

export const shownHistory = () => state.recording?.history ?? state.live;

/** Whether anything that is sent now would be obeyed. */
export const inControl = () => state.link === "live" && Boolean(state.live.hello?.control);

/** A microphone that is live gives its level several times in this long. */
export const HEARING_S = 1.5;

/** Whether the service is hearing any microphone. */
export const isHearing = () => performance.now() - state.levelAt < 1000 * HEARING_S;

/** Whether an audience is looking, who must see no control and no error. */
export const forAudience = () => state.stage || address.overlay;

export function shownListener() {
  const names = shownHistory().hello?.listeners ?? [];
  return names.includes(state.listener) ? state.listener : (names[0] ?? "");
}
