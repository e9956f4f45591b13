// Carries the microphone's blocks to the service. On the page's own thread they would wait for each picture to be drawn.

/** About half a second. Sound that a slow network has held for longer is of no use. */
const MAX_UNSENT_BYTES = 48_000;

self.onmessage = ({ data: { url, blocks } }) => {
  const socket = new WebSocket(url);
  let ready = false;
  socket.onclose = () => postMessage({ error: "the connection to the service was lost" });
  socket.onmessage = ({ data }) => {
    const answer = JSON.parse(data);
    postMessage(answer);
    ready = !answer.error;
  };
  blocks.onmessage = (/** @type {MessageEvent} */ { data }) => {
    if (ready && socket.readyState === WebSocket.OPEN && socket.bufferedAmount < MAX_UNSENT_BYTES) socket.send(data);
  };
};
