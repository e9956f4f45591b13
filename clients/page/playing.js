// Playing into the listener: on-screen keys, the computer's keyboard, Web MIDI and dropped files.

import { byId, element, setText } from "./dom.js";
import { isBlack, noteName } from "./words.js";

const [LOWEST, HIGHEST] = [48, 84];
// By place, not by letter, so that the keys lie like a piano's on any layout.
const TYPED = [..."AWSEDFTGYHUJKOL"].map((letter) => `Key${letter}`);
const MAX_FILE_BYTES = 1 << 20;

export class Playing {
  /** @type {Map<string | number, number>} Each finger's pitch. */ held = new Map();
  /** @type {HTMLButtonElement[]} */ keys = [];
  octave = 60;
  allowed = false;

  /** @param {(event: object) => void} send */
  constructor(send) {
    this.send = send;
    for (let pitch = LOWEST; pitch <= HIGHEST; pitch++) this.keys.push(this.makeKey(pitch));
    byId("keys").append(...this.keys);
    addEventListener("keydown", (event) => this.typed(event));
    addEventListener("keyup", ({ code }) => this.lift(code));
    addEventListener("blur", () => {
      for (const finger of this.held.keys()) this.lift(finger);
    });
    this.offerMidi();
    this.offerFiles();
  }

  makeKey(/** @type {number} */ pitch) {
    const key = element("button", pitch % 12 ? "" : noteName(pitch));
    Object.assign(key, {
      ariaLabel: noteName(pitch),
      className: isBlack(pitch) ? "black" : "",
      tabIndex: pitch === 60 ? 0 : -1,
    });
    key.onpointerdown = ({ pointerId }) => this.press(pointerId, pitch);
    key.onpointerup = key.onpointerleave = ({ pointerId }) => this.lift(pointerId);
    key.onkeydown = ({ code }) => {
      if (code === "Enter" || code === "Space") this.press(code, pitch);
      if (code === "ArrowLeft" || code === "ArrowRight")
        this.keys[pitch - LOWEST + (code === "ArrowLeft" ? -1 : 1)]?.focus();
    };
    return key;
  }

  press(/** @type {string | number} */ finger, /** @type {number} */ pitch) {
    if (!this.allowed || this.held.has(finger)) return;
    this.held.set(finger, pitch);
    this.send({ type: "note", pitch, velocity: 80, releases: true });
  }

  lift(/** @type {string | number} */ finger) {
    const pitch = this.held.get(finger);
    if (this.held.delete(finger)) this.send({ type: "note", pitch, velocity: 0, releases: true });
  }

  typed(/** @type {KeyboardEvent} */ event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target instanceof HTMLSelectElement)
      return;
    if (TYPED.includes(event.code)) this.press(event.code, this.octave + TYPED.indexOf(event.code));
    if (event.code === "KeyZ") this.octave = Math.max(this.octave - 12, 24);
    if (event.code === "KeyX") this.octave = Math.min(this.octave + 12, 96);
  }

  offerMidi() {
    const button = /** @type {HTMLButtonElement} */ (byId("midi"));
    if (!navigator.requestMIDIAccess) {
      button.disabled = true;
      setText(
        "input-note",
        `No Web MIDI ${isSecureContext ? "in this browser" : "without https or localhost"}; use the keys above.`,
      );
    }
    button.onclick = async () => {
      try {
        const access = await navigator.requestMIDIAccess();
        access.onstatechange = () => this.listenTo(access);
        this.listenTo(access);
      } catch (error) {
        setText("input-note", `Web MIDI was refused (${/** @type {Error} */ (error).message}); use the keys above.`);
      }
    };
  }

  listenTo(/** @type {MIDIAccess} */ access) {
    const inputs = [...access.inputs.values()].filter((input) => !input.name?.includes("music-listener"));
    for (const input of inputs)
      input.onmidimessage = ({ data }) => this.send({ type: "midi", bytes: [...(data ?? [])] });
    setText(
      "input-note",
      inputs.length ? `Hearing ${inputs.map((input) => input.name).join(", ")}` : "No MIDI keyboard is plugged in.",
    );
  }

  offerFiles() {
    const picker = /** @type {HTMLInputElement} */ (byId("file"));
    byId("choose").onclick = () => picker.click();
    picker.onchange = async () => {
      await this.playFile(picker.files?.[0]);
      picker.value = "";
    };
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      addEventListener(type, (event) => {
        event.preventDefault();
        document.body.classList.toggle("dropping", this.allowed && type === "dragover");
        if (type === "drop") this.playFile(event.dataTransfer?.files[0]);
      });
    }
  }

  /** The service reads the file and plays it, as it would for `listener play`. */
  async playFile(/** @type {File | undefined} */ file) {
    if (!file || !this.allowed) return;
    const fault =
      file.size > MAX_FILE_BYTES
        ? "is larger than 1 MB"
        : (await file.slice(0, 4).text()) !== "MThd" && "is not a MIDI file";
    setText("input-note", fault ? `${file.name} ${fault}.` : `Sent ${file.name}. Any key stops it.`);
    if (!fault) this.send(await file.arrayBuffer());
  }

  draw(/** @type {Set<{ pitch: number }>} */ sounding) {
    const pitches = new Set([...sounding].map(({ pitch }) => pitch));
    for (const [index, key] of this.keys.entries()) key.classList.toggle("sounding", pitches.has(LOWEST + index));
  }
}
