// MIDI files, chosen or dropped. The service reads and plays them, as it would for `listener play`.

import { ask } from "../desk/requests.js";
import { byId } from "../dom.js";
import { goLive } from "../looking.js";
import { inControl, state, update } from "../state.js";

const MAX_FILE_BYTES = 1 << 20;
const picker = /** @type {HTMLInputElement} */ (byId("file"));

async function base64(/** @type {File} */ file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

function obstacle(/** @type {File} */ { size }) {
  if (!inControl()) return state.link === "live" ? "playing needs the token" : "the service is not connected";
  if (!size) return "it is empty";
  return size > MAX_FILE_BYTES ? "it is larger than 1 MB" : "";
}

async function play(/** @type {File | undefined} */ file) {
  if (!file) return;
  try {
    if (obstacle(file)) throw new Error(obstacle(file));
    update({ notice: "", reading: file.name });
    await ask({ type: "play", title: file.name.replace(/\.midi?$/i, ""), file: await base64(file) });
    goLive();
  } catch (error) {
    update({ notice: `${file.name} cannot be played: ${/** @type {Error} */ (error).message}.` });
  }
  update({ reading: "" });
}

byId("choose").onclick = () => picker.click();
picker.onchange = async () => {
  await play(picker.files?.[0]);
  picker.value = "";
};
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", inControl() && type === "dragover");
    if (type === "drop") play(event.dataTransfer?.files[0]);
  });
}
