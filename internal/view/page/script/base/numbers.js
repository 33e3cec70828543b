/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

// countWhile returns how many items at the start of a sorted list pass the test.
/** @type {<T>(list: ArrayLike<T>, test: (item: T) => boolean) => number} */
export const countWhile = (list, test) => {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(list[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
};
