// Text only ever enters the page as text nodes, so names from users and devices stay text.

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Element | string} place An element, or its id. @param {string} text */
export function setText(place, text) {
  const node = typeof place === "string" ? byId(place) : place;
  if (node.textContent !== text) node.textContent = text;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} label @param {() => void} onclick */
export const button = (label, onclick) => element("button", { type: "button", onclick }, label);

/** @param {...(Node | string)} children */
export const row = (...children) => element("div", { className: "row" }, ...children);

/**
 * Keeps one child for each item. A child whose item stays is left alone, so it keeps its focus.
 * @template Item
 * @template {HTMLElement} Child
 */
export class List {
  /** @type {Map<Item, Child>} */ children = new Map();

  /** @param {HTMLElement} parent @param {(item: Item) => Child} make */
  constructor(parent, make) {
    this.parent = parent;
    this.make = make;
  }

  show(/** @type {Item[]} */ items) {
    const wanted = new Map(items.map((item) => [item, this.children.get(item) ?? this.make(item)]));
    for (const [item, child] of this.children) if (!wanted.has(item)) child.remove();
    for (const [index, child] of [...wanted.values()].entries()) {
      if (this.parent.children[index] !== child) this.parent.insertBefore(child, this.parent.children[index] ?? null);
    }
    this.children = wanted;
  }

  get focused() {
    return [...this.children].find(([, child]) => child.contains(document.activeElement))?.[0];
  }
}

/** A canvas that keeps its pixels in step with its size on screen. */
export class Surface {
  constructor(/** @type {string} */ id) {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId(id));
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.width = this.canvas.clientWidth;
    this.height = this.canvas.clientHeight;
    new ResizeObserver(([{ contentRect }]) => {
      ({ width: this.width, height: this.height } = contentRect);
    }).observe(this.canvas);
  }

  clear() {
    const [wide, high] = [this.width, this.height].map((size) => Math.round(size * devicePixelRatio));
    if (this.canvas.width !== wide || this.canvas.height !== high)
      Object.assign(this.canvas, { width: wide, height: high });
    this.pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.pen.clearRect(0, 0, this.width, this.height);
    this.pen.textBaseline = "middle";
    return this.pen;
  }
}

/** Whether a key press is meant for a field of text. */
export const isWriting = (/** @type {Event} */ { target }) =>
  target instanceof HTMLInputElement && target.type === "text";
