// Labels never overlap. The more important choose their places first, and one
// that finds no room is left out: the Events panel still tells of it.

/** @import { Camera } from "./layout.js" */
/** @import { Box } from "./targets.js" */
import { classes, svg } from "../base/dom.js";
import { clamp } from "../base/numbers.js";
import { shorten } from "../base/text.js";
import { NONE } from "../run.js";

/**
 * @typedef {number[]} Spot It is x, y, the share of the text that lies left of x, and any limit on the text's width.
 * @typedef {{rank: number, text: string, style: string, spots: Spot[], moment: number}} Wish
 */

export const RANK = { message: 1, step: 2, term: 3, act: 4, mishap: 5, role: 6, evidence: 7, now: 8, violation: 9, cause: 10 };
export const CHARACTER = 6.7;
const LINE = 12;

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

export class Labels {
  /** @type {Box[]} */
  taken = [];
  /** @type {Wish[]} */
  wishes = [];

  // Nothing right of the horizon has happened yet, so nothing there is labelled.
  /** @param {Camera} camera @param {number} horizon */
  constructor(camera, horizon) {
    this.camera = camera;
    this.horizon = horizon;
  }

  // reserve keeps labels off a glyph.
  /** @param {number} x @param {number} y @param {number} radius */
  reserve(x, y, radius) {
    this.taken.push({ left: x - radius, right: x + radius, top: y - radius, bottom: y + radius });
  }

  // wish asks for the first free spot. A click on the label goes to the moment, if it has one.
  /** @type {(rank: number, text: string, style: string, spots: Spot[], moment?: number) => void} */
  wish(rank, text, style, spots, moment = NONE) {
    const longest = Math.min(48, Math.floor((this.camera.width - this.camera.gutter) / CHARACTER) - 2);
    this.wishes.push({ rank, text: shorten(text, longest), style, spots, moment });
  }

  draw() {
    return this.wishes.sort((a, b) => b.rank - a.rank).map((wish) => this.place(wish));
  }

  /** @param {Wish} wish */
  place({ text: whole, style, spots, moment }) {
    const { camera } = this;
    for (const [x, y, share, room = Infinity] of spots) {
      const fits = Math.floor(room / CHARACTER);
      if (fits < Math.min(whole.length, 7) || x < camera.gutter || x > Math.min(camera.width, this.horizon + 9)) continue;
      const text = shorten(whole, fits);
      const width = text.length * CHARACTER;
      const left = clamp(x - share * width, camera.gutter + 2, camera.width - width - 2);
      const box = { left: left - 3, right: left + width + 3, top: y - LINE / 2, bottom: y + LINE / 2 };
      if (this.taken.some((other) => overlap(box, other))) continue;
      this.taken.push(box);
      if (moment !== NONE) camera.targets.label(moment, box);
      return svg("text", { x: left, y: y + 4, class: classes("label", style) }, text);
    }
    return null;
  }
}
