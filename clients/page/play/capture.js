// Runs on the audio thread, and hands the microphone's samples over as 16-bit blocks of about 10 ms.

const { AudioWorkletProcessor, registerProcessor, sampleRate } = /** @type {any} */ (globalThis);
const BLOCK = 128 * Math.ceil(sampleRate / 12_800);

class Capture extends AudioWorkletProcessor {
  block = new Int16Array(BLOCK);
  filled = 0;

  process(/** @type {Float32Array[][]} */ [[samples = new Float32Array(0)]]) {
    for (const sample of samples) {
      this.block[this.filled++] = Math.round(32767 * Math.max(-1, Math.min(1, sample)));
      if (this.filled < BLOCK) continue;
      this.port.postMessage(this.block);
      this.filled = 0;
    }
    return true;
  }
}

registerProcessor("capture", Capture);
