// The guide, whose text is in index.html. Each panel's ? opens it at the right place.

import { byId } from "../dom.js";
import { update } from "../state.js";

export function openGuide(/** @type {string} */ topic) {
  update({ drawer: "guide" });
  // It can be scrolled only once it has been drawn.
  requestAnimationFrame(() => {
    byId(`about-${topic}`).focus({ preventScroll: true });
    byId(`about-${topic}`).scrollIntoView({ block: "start" });
  });
}

for (const link of document.querySelectorAll("button[data-about]"))
  link.addEventListener("click", () => openGuide(link.getAttribute("data-about") ?? ""));
byId("close-guide").onclick = () => update({ drawer: null });
