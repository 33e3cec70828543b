// What a click in the diagram selects: the nearest thing that was drawn, within a fingertip of it.

import { clamp } from "../base/numbers.js";
import { NONE } from "../run.js";

/** @typedef {{left: number, right: number, top: number, bottom: number}} Box */

const REACH = 14;
const GLYPH = 7; // a mark counts as a disc of this radius, and so wins over the arrows that meet it

export class Targets {
  /** @type {((x: number, y: number) => {moment: number, distance: number})[]} */
  all = [];

  /** @param {number} moment @param {number} x @param {number} y */
  mark(moment, x, y) {
    this.all.push((px, py) => ({ moment, distance: Math.hypot(px - x, py - y) - GLYPH }));
  }

  // An arrow's tail selects the sending, and its head the arrival or the loss.
  /** @type {(moments: {sent: number, ended: number}, x1: number, y1: number, x2: number, y2: number) => void} */
  arrow({ sent, ended }, x1, y1, x2, y2) {
    const [dx, dy] = [x2 - x1, y2 - y1];
    this.all.push((px, py) => {
      const along = clamp(((px - x1) * dx + (py - y1) * dy) / (dx * dx + dy * dy || 1), 0, 1);
      return { moment: along < 0.5 || ended === NONE ? sent : ended, distance: Math.hypot(px - x1 - along * dx, py - y1 - along * dy) };
    });
  }

  /** @param {number} moment @param {Box} box */
  label(moment, { left, right, top, bottom }) {
    this.all.push((x, y) => ({ moment, distance: left <= x && x <= right && top <= y && y <= bottom ? -1 : Infinity }));
  }

  /** @param {number} x @param {number} y */
  at(x, y) {
    return this.all.map((target) => target(x, y)).filter((hit) => hit.distance <= REACH).sort((a, b) => a.distance - b.distance).at(0)?.moment;
  }
}
