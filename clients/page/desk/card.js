// One card of the operator's desk.

import { element, setText } from "../dom.js";
import { update } from "../state.js";

export class Card {
  outcome = element("p", { role: "status", className: "quiet" });

  /**
   * @param {string} title
   * @param {Node[]} parts Buttons and fields among them are disabled while the service is away.
   * @param {object} hooks
   * @param {() => void} hooks.draw Shows the state. It is called ten times a second while the desk is open.
   * @param {() => Promise<void>} [hooks.refresh] Asks the service for what no frame tells. It is called when the desk
   *   opens, the connection returns, or a piece begins, ends or is named.
   */
  constructor(title, parts, { draw, refresh }) {
    this.node = element("fieldset", {}, element("legend", {}, title), ...parts, this.outcome);
    this.draw = draw;
    this.refresh = refresh;
  }

  say(/** @type {string} */ text, fault = false) {
    setText(this.outcome, text);
    this.outcome.classList.toggle("fault", fault);
    update({});
  }

  /** Says that it is `doing` this work, and then what the work returns or why it failed. */
  async attempt(/** @type {string} */ doing, /** @type {() => Promise<string | void>} */ work) {
    if (doing) this.say(doing);
    try {
      const done = await work();
      if (doing || this.outcome.classList.contains("fault")) this.say(done ?? "");
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      this.say(`${message[0].toUpperCase()}${message.slice(1)}.`, true);
    }
  }
}
