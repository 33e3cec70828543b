// A box of class "scrolls" says when it has more than it shows. The styles draw its data-above and data-below.

/** @returns {HTMLElement[]} */
const scrollingBoxes = () => [...document.querySelectorAll(".scrolls")].filter((box) => box instanceof HTMLElement);

// sideOf says whether the middle of something is above a box, below it, or in view.
/** @param {Element} inner @param {Element} box */
export function sideOf(inner, box) {
  const [{ top, height }, frame] = [inner.getBoundingClientRect(), box.getBoundingClientRect()];
  return top + height / 2 < frame.top ? "above" : top + height / 2 > frame.bottom ? "below" : "in view";
}

// markOverflow names the rows that are out of view, where they have a data-node.
/** @param {HTMLElement} box */
export function markOverflow(box) {
  const hidden = { above: box.scrollTop, below: box.scrollHeight - box.clientHeight - box.scrollTop };
  const rows = [...box.querySelectorAll("[data-node]")];
  for (const [side, pixels] of Object.entries(hidden)) {
    const names = rows.filter((row) => sideOf(row, box) === side).map((row) => row.getAttribute("data-node"));
    if (pixels > 2) box.dataset[side] = names.length ? `more: ${names.join(" ")}` : "more";
    else delete box.dataset[side];
  }
}

// markOverflows is for the end of a drawing, when each box has its size.
export const markOverflows = () => scrollingBoxes().forEach(markOverflow);
