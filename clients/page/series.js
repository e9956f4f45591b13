// Lists that are in order of time.

/** The index of the first item after this time. */
export function after(/** @type {{ time: number }[]} */ list, /** @type {number} */ time) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @template {{ time: number }} T @param {T[]} list @param {number} from @param {number} to */
export const between = (list, from, to) => list.slice(after(list, from), after(list, to));

/** @template {{ time: number }} T @param {T[]} list @param {number} time @returns {T | undefined} */
export const latest = (list, time) => list[after(list, time) - 1];

/** @template {{ time: number }} T @param {T[]} list @param {number} time @returns {T | undefined} */
export const next = (list, time) => list[after(list, time)];

/** @template {{ time: number }} T @param {T[]} list @param {T} item */
export function insert(list, item) {
  list.splice(after(list, item.time), 0, item);
}
