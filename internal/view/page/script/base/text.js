/** @type {(text: string, length: number) => string} */
export const shorten = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);

// shortenApart shortens names in the middle, and moves the cut where two would come out the same.
/** @type {(names: string[], length: number) => string[]} */
export function shortenApart(names, length) {
  /** @type {(text: string, tail: number) => string} */
  const cut = (text, tail) => (text.length > length ? `${text.slice(0, length - 1 - tail)}…${text.slice(text.length - tail)}` : text);
  const tails = Array.from({ length: length - 1 }, (_, i) => (i + (length >> 1)) % (length - 1));
  return names.map((name) => {
    const rivals = names.filter((other) => other !== name);
    const tail = tails.find((tail) => rivals.every((other) => cut(other, tail) !== cut(name, tail)));
    return tail === undefined ? `${name.slice(0, length - 3)}…${names.indexOf(name) + 1}` : cut(name, tail);
  });
}

// widthToWrap gives the fewest characters to a line with which a text takes so many lines, and no word is broken.
/** @type {(text: string, lines: number) => number} */
export function widthToWrap(text, lines) {
  const words = text.split(" ").map((word) => word.length);
  for (let width = Math.max(...words, Math.floor(text.length / lines) - 1); ; width++) {
    let [used, column] = [1, -1];
    for (const length of words) [used, column] = column + 1 + length > width ? [used + 1, length] : [used, column + 1 + length];
    if (used <= lines) return width;
  }
}
