// What the reader does within a panel: scroll it, walk through its items, and open a cell.

import { $, closest, element, html, redraw, styled } from "../base/dom.js";
import { clamp } from "../base/numbers.js";
import { markOverflow, markOverflows } from "../base/overflow.js";
import { setFilter } from "./moves.js";

const CELLS = "#servers [data-item]";

// openCell shows all of a cell's title, which a finger cannot hover for.
/** @param {HTMLElement | SVGElement} cell */
function openCell(cell) {
  const [about, command] = (cell.getAttribute("title") ?? "").split("\n");
  const opened = $("cell");
  redraw(opened, html("div", { class: "faint" }, about), html("code", {}, command));
  opened.showPopover();
  const [from, { width, height }] = [cell.getBoundingClientRect(), opened.getBoundingClientRect()];
  opened.style.left = `${clamp(from.left, 4, innerWidth - width - 4)}px`;
  opened.style.top = `${Math.max(4, from.bottom + height + 8 < innerHeight ? from.bottom + 4 : from.top - height - 4)}px`;
}

// walk moves the focus through the items of a list, from the current one.
/** @param {KeyboardEvent} event */
function walk(event) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const items = [...(closest(event, ".list")?.querySelectorAll("[data-item]") ?? [])];
  if (!by || !items.length) return;
  event.preventDefault();
  $("cell").hidePopover();
  const from = items.findIndex((item) => item === event.target);
  styled(from < 0 ? (items.find((item) => item.matches(".current")) ?? items[0]) : items[from + by])?.focus();
}

// turnPage takes a click on one of the signs of a box that scrolls. They are no elements, so the click is on the box.
/** @param {HTMLElement} box @param {MouseEvent} event */
function turnPage(box, event) {
  const { top, bottom } = box.getBoundingClientRect();
  const sign = 1.4 * Number.parseFloat(getComputedStyle(box).fontSize);
  const direction = box.dataset.below && event.clientY > bottom - sign ? 1 : box.dataset.above && event.clientY < top + sign ? -1 : 0;
  box.scrollBy(0, direction * Math.max(box.clientHeight - 2 * sign, sign));
}

export function listenToPanels() {
  document.body.addEventListener("keydown", (event) => {
    const cell = event.key === "Enter" && closest(event, CELLS);
    if (cell) openCell(cell);
    else walk(event);
  });
  document.body.addEventListener("click", (event) => {
    const cell = closest(event, CELLS);
    if (cell) openCell(cell);
    if (event.detail > 0) closest(event, "[data-item], .list")?.blur(); // or else the arrow keys would stay in the list
    if (event.target instanceof HTMLElement && event.target.matches(".scrolls")) turnPage(event.target, event);
  });
  addEventListener("scroll", ({ target }) => target instanceof HTMLElement && target.matches(".scrolls") && markOverflow(target), true);
  addEventListener("resize", markOverflows);
  const choice = element("prints-node", HTMLSelectElement);
  choice.onchange = () => setFilter({ lane: choice.selectedIndex - 1 });
}
