// Where things go in the diagram. Each shown moment has a column, so that a
// millisecond of activity gets more room than a second of silence.

/** @import { Run } from "../run.js" */
/** @import { Filter, Moment } from "../types.js" */
import { $, em } from "../base/dom.js";
import { clamp, countWhile } from "../base/numbers.js";
import { hall } from "../given.js";
import { EVIDENCE, NONE } from "../run.js";
import { Targets } from "./targets.js";

export const MARGIN = 24;

/** @type {Record<string, number | undefined>} */
const COLUMN_WIDTHS = { sent: 6, delivered: 7, lost: 16, step: 6, check: 2, apply: 17, start: 12, log: 7, crash: 26, restart: 26, partition: 22 };

/** @type {(moment: Moment, filter: Filter) => number} */
function columnWidth(moment, filter) {
  if (filter.prints) return 40;
  if (moment.kind === "finding") return 36;
  if (filter.level === EVIDENCE) return moment.message === NONE ? 26 : 11;
  if (moment.level === EVIDENCE) return 22;
  return moment.level === 0 ? 4.5 : (COLUMN_WIDTHS[moment.kind] ?? 11);
}

// layOutColumns gives every moment an x. A hidden one falls between its neighbours.
/** @param {Run} run @param {Filter} filter */
function layOutColumns(run, filter) {
  const layout = { shown: /** @type {number[]} */ ([]), xs: new Float64Array(run.moments.length), width: 0 };
  run.moments.forEach((moment, i) => {
    const width = run.shows(filter, i) ? columnWidth(moment, filter) : 0;
    if (width) layout.shown.push(i);
    layout.xs[i] = layout.width + width / 2;
    layout.width += width;
  });
  return layout;
}

// layOutRows puts clients above servers, group by group, and squeezes the lanes
// if they are many. Among the evidence, a client that plays no part gets no row and no y.
/** @param {Run} run @param {Filter} filter @param {number[]} shown @param {number} height */
function layOutRows(run, filter, shown, height) {
  const active = new Set(shown.flatMap((i) => [run.moments[i].lane, run.messageAt(i)?.to]));
  const clients = run.clients.filter((i) => filter.level !== EVIDENCE || active.has(i));
  const share = (hall ? height - 38 - 4 * run.groups.length : 250) / (run.servers.length + 0.75 * clients.length);
  const rows = {
    top: 22,
    bottom: 22,
    ys: /** @type {number[]} */ ([]),
    bands: /** @type {{top: number, height: number}[]} */ ([]),
    client: hall ? clamp(0.75 * share, 16, 80) : clamp(170 / clients.length, 16, 42),
  };
  /** @type {(lanes: number[], each: number) => void} */
  const stack = (lanes, each) => {
    for (const i of lanes) {
      rows.ys[i] = rows.bottom + each / 2;
      rows.bottom += each;
    }
  };
  stack(clients, rows.client);
  const apart = run.groups.length > 1;
  for (const group of run.groups) {
    const top = (rows.bottom += apart ? 4 : 0);
    stack(group, hall ? clamp(share, apart ? 22 : 28, 110) : clamp(share, apart ? 28 : 40, 62));
    if (apart) rows.bands.push({ top, height: rows.bottom - top });
  }
  return rows;
}

// Camera is the part of the columns that is on screen.
export class Camera {
  left = 0;
  targets = new Targets(); // of the latest drawing

  /** @param {Run} run @param {Filter} filter */
  constructor(run, filter) {
    this.run = run;
    this.gutter = 22 + 8 * clamp(Math.max(...run.lanes.map((lane) => lane.name.length)), hall ? 5 : 2, 9); // for the lanes' names
    this.columns = layOutColumns(run, filter);
    this.scale = hall ? em() / 13 : 1; // pixels to each unit of the drawing
    this.rows = layOutRows(run, filter, this.columns.shown, $("drawing").clientHeight / this.scale);
    this.width = $("drawing").clientWidth / this.scale;
    this.room = this.width - this.gutter - 2 * MARGIN;
    const spare = this.room / (this.columns.width + 1);
    this.zoom = filter.level === EVIDENCE ? clamp(spare * 0.96, 0.55, 6) : clamp(spare, this.width > 700 ? 1.2 : 1, 2.5);
  }

  // x gives the end of the run for NONE.
  /** @param {number} moment */
  x(moment) {
    const offset = moment === NONE ? MARGIN + this.columns.width * this.zoom : this.columns.xs[moment] * this.zoom;
    return this.gutter + MARGIN + offset - this.left;
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.left = clamp(this.left + pixels, 0, this.columns.width * this.zoom - this.room);
  }

  // zoomBy keeps a moment where it is on the screen.
  /** @param {number} factor @param {number} moment */
  zoomBy(factor, moment) {
    const x = this.x(moment);
    this.zoom = clamp(this.zoom * factor, 0.3, 8);
    this.pan(this.x(moment) - x);
  }

  // follow moves only if it must, and then shows mostly what led up to the moment.
  /** @param {number} moment */
  follow(moment) {
    const place = (this.x(moment) - this.gutter - MARGIN) / this.room;
    const usual = moment === this.run.opening?.moment ? 0.6 : 0.86; // what followed from a wrong step matters too
    this.pan(place < 0.2 || place > 0.9 ? (place - usual) * this.room : 0);
  }

  // between lists the shown moments between two places on the screen.
  /** @param {number} left @param {number} right */
  between(left, right) {
    const { shown } = this.columns;
    return shown.slice(countWhile(shown, (i) => this.x(i) < left), countWhile(shown, (i) => this.x(i) <= right));
  }

  /** @param {number} x */
  nearest(x) {
    return this.between(x - 60, x + 60).sort((a, b) => Math.abs(this.x(a) - x) - Math.abs(this.x(b) - x))[0] ?? NONE;
  }
}
