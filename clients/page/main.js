const pen = document.querySelector("canvas").getContext("2d");
const frames = [];
let expected = [];
const socket = new WebSocket(`ws://${location.host}/ws`);
socket.onmessage = ({ data }) => {
  const frame = JSON.parse(data);
  if (frame.type === "expect") expected = frame.pitch;
  frames.push(frame);
  if (frames.length > 2000) frames.shift();
  document.body.dataset[frame.type] = "seen";
  const x = (time) => 1000 - 60 * (frame.at - time);
  pen.clearRect(0, 0, 1200, 700);
  pen.fillStyle = "teal";
  expected.forEach((p, pitch) => pen.fillRect(1010, 560 - 5 * pitch, 190 * p, 4));
  for (const sound of frames.filter((f) => f.velocity)) pen.fillRect(x(sound.time), 560 - 5 * sound.pitch, 8, 4);
  for (const [type, field, colour] of [["note", "ic", "red"], ["note", "entropy", "blue"], ["beat", "dre", "green"]]) {
    pen.beginPath();
    for (const f of frames.filter((f) => f.type === type)) pen.lineTo(x(f.time), 690 - 12 * f[field]);
    pen.strokeStyle = colour;
    pen.stroke();
  }
};
