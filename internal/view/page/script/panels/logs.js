// The logs as in the paper's figures: rows of cells that line up by index, coloured by term.

/** @import { Attributes, Child } from "../base/dom.js" */
/** @import { State } from "../state.js" */
/** @import { Entry, Lane, Log } from "../types.js" */
import { $, classes, em, html, item, marked, SMALL_TEXT } from "../base/dom.js";
import { clamp } from "../base/numbers.js";
import { termClass } from "../base/shapes.js";
import { widthToWrap } from "../base/text.js";
import { logAt, NONE, valueAt } from "../run.js";

// Widths, in ems.
const NARROW_CELL = 1.7;
const SMALLEST_NAMED = 2.8;
const FAIR_CELL = 8; // no cell gets more until every other has had its turn
const CELL_PADDING = 0.9;
const CELL_CHARACTER = 0.61 * SMALL_TEXT;
const GAP_CELL = 4.4;

/** @typedef {{name: string, lines: number, scale?: number, termBeside?: boolean}} Size Its name is a class, and its lines are the command's. */

// SIZES has the shapes of a cell, from the tallest.
/** @satisfies {Record<string, Size>} */
export const SIZES = {
  large: { name: "large", lines: 1, scale: 1.4 },
  tall: { name: "tall", lines: 3 },
  usual: { name: "usual", lines: 2 },
  low: { name: "low", lines: 1 },
  lowest: { name: "lowest", lines: 1, termBeside: true },
};

/** @type {(log: Log, entry: Entry) => boolean} */
export const holds = (log, { index, term, command }) => log.entries.some((old) => old.index === index && old.term === term && old.command === command);

// opens makes a cell one that a tap, or Enter, shows in full.
/** @type {(state: State, lane: Lane, index: number, about: string, command: string) => Attributes} */
export const opens = ({ run }, lane, index, about, command) => ({ ...item(`${run.lanes.indexOf(lane)} ${index}`), role: "button", title: `${about}\n${command}` });

// roomForLogs is the width of a row of cells, in ems.
function roomForLogs() {
  const beside = Number.parseFloat(getComputedStyle($("servers")).getPropertyValue("--who"));
  return $("servers").clientWidth / em() - beside - NARROW_CELL - 0.3;
}

// staysShort is true of logs that, like those in the paper's figures, can be drawn larger all through the run.
/** @param {Lane[]} servers */
export function staysShort(servers) {
  const room = roomForLogs() / SIZES.large.scale - 1;
  return servers.every(({ log = [] }) => log.every(({ value }) => {
    const { index = 0, command = "" } = value.entries?.at(-1) ?? {};
    return command.length <= 5 && index * SMALLEST_NAMED < room;
  }));
}

// shareOut gives a width to each of the last cells of a log. The last two get room for their commands.
// Earlier ones get room for their term, if there is any, and then for their commands, from the latest back.
/** @param {(index: number) => number} wanted @param {number} end @param {number} room */
function shareOut(wanted, end, room) {
  const widths = [end, end - 1].filter((index) => index > 0).map((index) => Math.min(wanted(index), FAIR_CELL));
  room -= widths.reduce((sum, width) => sum + width, 0);
  const earlier = end - widths.length;
  const shown = earlier * NARROW_CELL <= room ? earlier : clamp(Math.floor((room - GAP_CELL) / NARROW_CELL), 0, earlier);
  room -= shown * NARROW_CELL + (shown < earlier ? GAP_CELL : 0);
  widths.push(...Array(shown).fill(NARROW_CELL));
  for (const most of [FAIR_CELL, Infinity]) {
    for (const [back, width] of widths.entries()) {
      const wider = Math.min(wanted(end - back), most, width + room);
      if (wider > width && wider >= SMALLEST_NAMED) [widths[back], room] = [wider, room - (wider - width)];
    }
  }
  return widths.reverse();
}

export class LogTable {
  /** @param {State} state @param {Lane[]} servers @param {Size} size */
  constructor(state, servers, { lines, scale = 1, termBeside }) {
    this.state = state;
    this.scale = scale;
    const logs = servers.map((lane) => logAt(lane, state.at));
    /** @type {Map<number, number>} */
    const wishes = new Map();
    for (const entry of logs.flatMap((log) => log.entries)) {
      const characters = widthToWrap(this.commandOf(entry), lines) + (termBeside ? String(entry.term).length + 1 : 0);
      wishes.set(entry.index, Math.max(wishes.get(entry.index) ?? SMALLEST_NAMED, CELL_PADDING + CELL_CHARACTER * characters));
    }
    /** @param {number} index */
    const wanted = (index) => wishes.get(index) ?? NARROW_CELL;

    this.end = Math.max(0, ...logs.map((log) => log.entries.at(-1)?.index ?? log.snapshot));
    const widths = shareOut(wanted, this.end, (roomForLogs() + NARROW_CELL) / scale - NARROW_CELL);
    this.start = this.end - widths.length + 1;
    this.cutsCommands = widths.some((width, i) => width < wanted(this.start + i));
    this.widths = [...widths, NARROW_CELL]; // the last is for a pointer past the end
  }

  // An entry that was read out of a student's structs may have a command that cannot be seen.
  /** @param {Entry} entry */
  commandOf({ command }) {
    return command ?? (this.state.run.inferred ? "" : "no-op");
  }

  /** @param {...Child} children */
  grid(...children) {
    const columns = [this.start > 1 ? GAP_CELL : 0, ...this.widths].map((width) => `${width}em`).join(" ");
    return html("div", { class: "log", style: `grid-template-columns: ${columns}; font-size: ${this.scale}em` }, children);
  }

  // place puts something under the indexes from one to another. Those before the start share the first column.
  /** @param {number} from */
  place(from, to = from) {
    const [first, last] = [from, to].map((index) => Math.max(index - this.start + 2, 1));
    return `grid-column: ${first} / ${last + 1}`;
  }

  heading() {
    const numbers = this.widths.slice(0, -1).map((_, i) => html("span", { style: this.place(this.start + i) }, String(this.start + i)));
    const gap = this.start > 1 && html("span", { style: this.place(0) }, this.start > 2 ? `1–${this.start - 1}` : "1");
    return html("div", { class: "indexes" }, html("span", {}, this.end > 0 ? "index" : "The logs are empty."), this.grid(gap, numbers));
  }

  /** @param {Lane} lane */
  row(lane) {
    const { at, since } = this.state;
    const [log, before, progress] = [logAt(lane, at), logAt(lane, since), valueAt(lane.progress, at)];
    const first = Math.max(this.start, log.entries[0]?.index ?? log.snapshot + 1);
    const hidden = Math.min(first - 1, log.entries.at(-1)?.index ?? 0) - log.snapshot;
    const inSnapshot = log.snapshot >= this.start || (log.snapshot > 0 && hidden <= 0);
    return this.grid(
      inSnapshot && this.skipped(1, log.snapshot, log.snapshot !== before.snapshot, `snapshot ${log.snapshot}`),
      hidden > 0 && this.skipped(log.snapshot + 1, log.snapshot + hidden, false, `${hidden} more`),
      log.entries.map((entry) => entry.index >= this.start && this.cell(lane, entry, log, before)),
      progress && [this.pointer(progress.match, "●", "match"), this.pointer(progress.next, "▲", "next")]);
  }

  /** @param {number} from @param {number} to @param {boolean} changed @param {string} text */
  skipped(from, to, changed, text) {
    return marked(changed, html("small", {}, text), { class: "cell skipped", style: this.place(from, to), title: text });
  }

  /** @param {number} index @param {string} sign @param {string} kind */
  pointer(index, sign, kind) {
    return index >= this.start && html("span", { class: `pointer ${kind}`, style: this.place(index), "aria-hidden": true }, sign);
  }

  /** @param {Lane} lane @param {Entry} entry @param {Log} log @param {Log} before */
  cell(lane, entry, log, before) {
    const [{ index, term }, command] = [entry, this.commandOf(entry)];
    const about = `${lane.name}, index ${index}, term ${term}, ${index <= log.commit ? "committed" : "not known to be committed"}`;
    const style = classes("cell", termClass(term), index <= log.commit && "committed", index === log.commit && "commit");
    const narrow = this.widths[index - this.start] === NARROW_CELL;
    return marked(this.state.since !== NONE && !holds(before, entry), [html("b", {}, String(term)), html("small", {}, narrow && command ? "…" : command)],
      { class: style, style: this.place(index), "data-slot": `${index}@${term}`, ...opens(this.state, lane, index, about, command) });
  }
}
