// A plain struck-string sound for whatever the listener hears.

/** @import { Sound } from "./frames" */

const MAX_VOICES = 48;

export class Synth {
  /** @type {Map<number, { tone: OscillatorNode, level: GainNode }>} */ voices = new Map();
  audio = new AudioContext();
  out = new DynamicsCompressorNode(this.audio);
  wave = new PeriodicWave(this.audio, { imag: [0, 1, 0.42, 0.2, 0.1, 0.05, 0.02] });

  constructor() {
    this.out.connect(this.audio.destination);
  }

  play(/** @type {Sound} */ { pitch, velocity, drum }) {
    if (drum) return;
    this.stop(pitch);
    if (!velocity) return;
    if (this.voices.size >= MAX_VOICES) this.stop([...this.voices.keys()][0]);
    const now = this.audio.currentTime;
    const tone = new OscillatorNode(this.audio, { periodicWave: this.wave, frequency: 440 * 2 ** ((pitch - 69) / 12) });
    const level = new GainNode(this.audio, { gain: 0 });
    level.gain.setTargetAtTime(0.25 * (velocity / 127) ** 1.5, now, 0.002);
    level.gain.setTargetAtTime(0, now + 0.02, 0.7 * 2 ** ((60 - pitch) / 30));
    tone.connect(level).connect(this.out);
    tone.start();
    tone.stop(now + 10);
    this.voices.set(pitch, { tone, level });
  }

  stop(/** @type {number} */ pitch) {
    const voice = this.voices.get(pitch);
    voice?.level.gain.setTargetAtTime(0, this.audio.currentTime + 0.025, 0.04);
    voice?.tone.stop(this.audio.currentTime + 0.4);
    this.voices.delete(pitch);
  }
}
