// This computer's microphone. Its sound goes to the service, which finds the notes in it and keeps none of it.

import { addressOf } from "../desk/requests.js";
import { byId } from "../dom.js";
import { send } from "../link.js";
import { goLive } from "../looking.js";
import { state, update } from "../state.js";
import { hush } from "./synth.js";

/** Each of these is made for speech, and takes a held note for noise. */
const UNTOUCHED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const REFUSALS = new Map([
  ["NotAllowedError", "the browser was not allowed to use it"],
  ["NotFoundError", "this computer has none"],
  ["NotReadableError", "another program may hold it"],
]);

const button = /** @type {HTMLButtonElement} */ (byId("microphone"));
const instrument = /** @type {HTMLSelectElement} */ (byId("instrument"));
/** @type {AbortController | undefined} Everything that is opened is closed by it. */
let session;

function stop(fault = "") {
  session?.abort();
  update({ microphone: "off", notice: fault && `The microphone is off: ${fault}.` });
}

/** Also if that happened while the browser was still asking the user. */
function whenStopped(/** @type {AbortSignal} */ signal, /** @type {() => void} */ close) {
  if (signal.aborted) close();
  signal.throwIfAborted();
  signal.addEventListener("abort", close);
}

async function capture(/** @type {AbortSignal} */ signal) {
  const audio = new AudioContext();
  whenStopped(signal, () => audio.close());
  const stream = await navigator.mediaDevices.getUserMedia({ audio: UNTOUCHED });
  const [track] = stream.getAudioTracks();
  whenStopped(signal, () => track.stop());
  track.addEventListener("ended", () => stop("it was unplugged"), { signal });
  await audio.audioWorklet.addModule(new URL("capture.js", import.meta.url));
  signal.throwIfAborted();
  const node = new AudioWorkletNode(audio, "capture", {
    numberOfOutputs: 0,
    channelCount: 1,
    channelCountMode: "explicit",
  });
  audio.createMediaStreamSource(stream).connect(node);
  return node;
}

function sendFrom(/** @type {AudioWorkletNode} */ { context, port }, /** @type {AbortSignal} */ signal) {
  const url = addressOf("microphone", { rate: String(context.sampleRate), instrument: instrument.value });
  const uplink = new Worker(new URL("uplink.js", import.meta.url));
  whenStopped(signal, () => uplink.terminate());
  uplink.onerror = () => stop("the service is not connected");
  uplink.onmessage = ({ data: { error } }) => {
    if (error) return stop(error);
    update({ microphone: "on" });
    if (state.live.controls?.playing) send({ type: "stop" });
  };
  uplink.postMessage({ url, blocks: port }, [port]);
}

async function start() {
  session?.abort();
  session = new AbortController();
  const { signal } = session;
  update({ microphone: "starting", notice: "" });
  goLive();
  hush();
  try {
    sendFrom(await capture(signal), signal);
  } catch (error) {
    const { name, message } = /** @type {Error} */ (error);
    if (!signal.aborted) stop(REFUSALS.get(name) ?? message);
  }
}

button.onclick = () => {
  if (state.microphone !== "off") stop();
  else if (isSecureContext) start();
  else stop("a browser offers it only on localhost or over https");
};
byId("hearing-off").onclick = () => stop();
instrument.onchange = () => {
  update({ instrument: instrument.value });
  if (state.microphone !== "off") start();
};

export function drawMicrophone() {
  button.ariaPressed = String(state.microphone !== "off");
  const settings = /** @type {{ instrument?: string } | undefined} */ (state.live.hello?.settings);
  const chosen = state.instrument || (settings?.instrument ?? "voice");
  if (instrument.value !== chosen) instrument.value = chosen;
}
