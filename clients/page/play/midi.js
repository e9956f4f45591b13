// Keyboards that are plugged into this computer. Each is a sender of its own, whose keys go up if it is unplugged.

import { byId } from "../dom.js";
import { send } from "../link.js";
import { update } from "../state.js";

const MAX_SENDER_LENGTH = 100;
const button = /** @type {HTMLButtonElement} */ (byId("midi"));
const senderOf = (/** @type {MIDIPort} */ port) => port.id.slice(-MAX_SENDER_LENGTH);

function listenTo(/** @type {MIDIAccess} */ access) {
  const inputs = [...access.inputs.values()].filter(
    (input) => input.state !== "disconnected" && !input.name?.includes("music-listener"),
  );
  for (const input of inputs)
    input.onmidimessage = ({ data }) => send({ type: "midi", bytes: [...(data ?? [])], sender: senderOf(input) });
  const names = inputs.map((input) => input.name).join(", ");
  update({ midi: inputs.length ? `Hearing ${names}` : "No MIDI keyboard is plugged in." });
}

async function open() {
  try {
    const access = await navigator.requestMIDIAccess();
    access.onstatechange = ({ port }) => {
      if (port?.type === "input" && port.state === "disconnected") send({ type: "leave", sender: senderOf(port) });
      listenTo(access);
    };
    listenTo(access);
  } catch (error) {
    update({ midi: `Web MIDI was refused (${/** @type {Error} */ (error).message}); use the keys above.` });
  }
}

button.onclick = open;
if (!navigator.requestMIDIAccess) {
  button.disabled = true;
  update({ midi: `No Web MIDI ${isSecureContext ? "in this browser" : "without https or localhost"}.` });
}
