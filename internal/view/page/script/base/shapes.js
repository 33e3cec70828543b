// The small shapes that the diagram and the ring are made of. A style is a list of classes.

/** @import { Nothing } from "./dom.js" */
import { classes, svg } from "./dom.js";

/** @typedef {{x: number, y: number}} Point */

const TERM_COLOURS = 8;

/** @param {number} term */
export const termClass = (term) => `term-${term > 0 ? ((term - 1) % TERM_COLOURS) + 1 : 0}`;

/** @type {(x1: number, y1: number, x2: number, y2: number, style: string) => SVGElement} */
export const line = (x1, y1, x2, y2, style) => svg("line", { x1, y1, x2, y2, class: style });

/** @type {(x: number, y: number, r: number, style: string) => SVGElement} */
export const cross = (x, y, r, style) => svg("path", { d: `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`, class: style });

/** @type {(x: number, y: number, r: number, style: string) => SVGElement} */
export const diamond = (x, y, r, style) => svg("path", { d: `M${x} ${y - r}l${r} ${r}l${-r} ${r}l${-r} ${-r}z`, class: style });

/** @type {(centre: Point, r: number, style: string) => SVGElement} */
export const circle = ({ x, y }, r, style) => svg("circle", { cx: x, cy: y, r, class: style });

/** @type {(at: Point, text: string, style?: string) => SVGElement} */
export const label = ({ x, y }, text, style = "") => svg("text", { x, y, class: style }, text);

/** @type {(from: Point, angle: number, distance: number) => Point} */
export const point = ({ x, y }, angle, distance) => ({ x: x + distance * Math.cos(angle), y: y + distance * Math.sin(angle) });

/** @type {(centre: Point, angle: number, r: number, style: string) => SVGElement} */
export function arrowhead(centre, angle, r, style) {
  const corners = [0, 2.4, -2.4].map((turn) => point(centre, angle + turn, r));
  return svg("polygon", { points: corners.map(({ x, y }) => `${x},${y}`).join(" "), class: style });
}

// arrow draws a message. One that is lost ends in a cross.
/** @type {(x1: number, y1: number, x2: number, y2: number, style: (string | Nothing)[]) => SVGElement} */
export function arrow(x1, y1, x2, y2, style) {
  const degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  const head = svg("path", { d: "M-1 0l-6 -2.4v4.8z", class: "solid", transform: `translate(${x2} ${y2}) rotate(${degrees})` });
  return svg("g", { class: classes("message", ...style) },
    line(x1, y1, x2, y2, "flight"),
    style.includes("copy") && line(x1, y1, x2, y2, "core"),
    style.includes("lost") ? cross(x2, y2, 4, "glyph") : head);
}
