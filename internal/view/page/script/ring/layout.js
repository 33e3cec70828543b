// Where things go in the ring: each group in a circle of its own, and the clients on the left.

/** @import { Run } from "../run.js" */
import { element, em } from "../base/dom.js";
import { clamp } from "../base/numbers.js";
import { point } from "../base/shapes.js";

/** @typedef {{x: number, y: number, r: number, roomy: boolean, above?: boolean, left?: boolean}} Place One that is roomy has space for words beside it. */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

export class RingLayout {
  unit = em();
  /** @type {Place[]} */
  places = []; // by lane

  // The groups stand in the grid that leaves them largest.
  /** @param {Run} run */
  constructor({ clients, groups }) {
    const { width, height } = element("ring", SVGElement).getBoundingClientRect();
    const left = clients.length ? Math.min(7.5 * this.unit, width / 4) : 0;
    this.clientsWidth = left;
    const grids = groups.map((_, i) => ({ columns: i + 1, width: (width - left) / (i + 1), height: height / Math.ceil(groups.length / (i + 1)) }));
    const [grid] = grids.sort((a, b) => Math.min(b.width, b.height) - Math.min(a.width, a.height));
    for (let first = 0; first < groups.length; first += grid.columns) {
      this.placeRow(groups.slice(first, first + grid.columns), { x: left, y: (first / grid.columns) * grid.height, width: width - left, height: grid.height });
    }

    const spacing = Math.min(5.5 * this.unit, height / clients.length);
    this.clientHeight = Math.min(2 * this.unit, spacing - 2);
    const first = Math.min(1.3 * this.unit, spacing / 2);
    clients.forEach((lane, i) => (this.places[lane] = { x: left / 2, y: first + i * spacing, r: 1.9 * this.unit, roomy: spacing > 4.6 * this.unit }));
  }

  // placeRow gives a lone server, such as a lesson's controller, half the width of a ring.
  /** @param {number[][]} groups @param {Box} box */
  placeRow(groups, box) {
    const shares = groups.map((group) => Math.min(group.length, 2));
    const total = shares.reduce((sum, share) => sum + share);
    let { x } = box;
    for (const [i, group] of groups.entries()) {
      const width = (box.width * shares[i]) / total;
      this.placeGroup(group, { ...box, x, width });
      x += width;
    }
  }

  // placeGroup puts servers in a ring that fills a box.
  /** @param {number[]} servers @param {Box} box */
  placeGroup(servers, { x, y, width, height }) {
    const { unit } = this;
    const span = Math.min(width, height);
    const roomy = span > 12.5 * unit;
    const r = clamp(span / (4.2 + 0.85 * Math.max(servers.length, 4)), (roomy ? 1.4 : 1.3) * unit, 3 * unit);
    const angles = servers.map((_, i) => -Math.PI / 2 + (2 * Math.PI * (i + (servers.length === 2 ? 0.5 : 0))) / servers.length);
    const [top, bottom] = [Math.min, Math.max].map((end) => end(...angles.map(Math.sin)));
    const ry = Math.min((height - 2 * (r + (roomy ? 1.75 : 0.6) * unit)) / Math.max(bottom - top, 1), 0.58 * (width - 2 * r));
    const rx = Math.min(width / 2 - Math.max(r + 0.4 * unit, roomy ? 3 * unit : 0), 1.6 * ry);
    const centre = { x: x + width / 2, y: y + height / 2 - (ry * (top + bottom)) / 2 };
    servers.forEach((lane, i) => {
      this.places[lane] = { x: centre.x + rx * Math.cos(angles[i]), y: centre.y + ry * Math.sin(angles[i]), r, roomy, above: Math.sin(angles[i]) < -0.2, left: Math.cos(angles[i]) < -0.2 };
    });
  }

  // between gives the point at a share of the way from one lane's edge to another's, and so far to the right of it.
  /** @param {number} from @param {number} to @param {number} share */
  between(from, to, share, aside = 0) {
    const [a, b] = [this.places[from], this.places[to]];
    const angle = Math.atan2(b.y - a.y, b.x - a.x);
    const length = Math.hypot(b.x - a.x, b.y - a.y) - a.r - b.r;
    return { ...point(point(a, angle, a.r + share * length), angle + Math.PI / 2, aside), angle };
  }
}
