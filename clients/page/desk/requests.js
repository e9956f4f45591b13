// Requests to the service's desk, which answers only those who have control.

import { address } from "../address.js";

/** @param {"desk" | "microphone"} door @param {Record<string, string>} query */
export function addressOf(door, query = {}) {
  const url = new URL(`../${door}?${new URLSearchParams(query)}`, import.meta.url);
  url.protocol = url.protocol.replace("http", "ws");
  if (address.token) url.searchParams.set("token", address.token);
  return url.href;
}

export const connectToDesk = () => new WebSocket(addressOf("desk"));

/**
 * Each has a connection of its own, so a long download holds up nothing. A refusal is thrown, with the service's words.
 * @param {object} request
 * @returns {Promise<{ result: any, file: Blob }>}
 */
export function ask(request) {
  return new Promise((resolve, reject) => {
    const socket = connectToDesk();
    /** @type {Blob[]} */
    const parts = [];
    socket.onopen = () => socket.send(JSON.stringify(request));
    socket.onclose = () => reject(new Error("the connection to the service was lost"));
    socket.onmessage = ({ data }) => {
      if (data instanceof Blob) return parts.push(data);
      const { result, error } = JSON.parse(data);
      if (error === undefined) resolve({ result, file: new Blob(parts) });
      else reject(new Error(error));
      socket.close();
    };
  });
}
