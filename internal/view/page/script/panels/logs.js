// The logs as in the paper's figures: rows of cells that line up by index, coloured by term.

/** @import { Child } from "../base/dom.js" */
/** @import { State } from "../state.js" */
/** @import { Entry, Lane, Log } from "../types.js" */
import { $, classes, em, html, marked } from "../base/dom.js";
import { clamp } from "../base/numbers.js";
import { termClass } from "../base/shapes.js";
import { hall } from "../given.js";
import { logAt, NONE, valueAt } from "../run.js";

// Widths, in ems.
const NARROW_CELL = 1.7;
const SMALLEST_NAMED = 2.8;
const WIDEST_CELL = 6.6;
const CELL_CHARACTER = 0.48;
const GAP_CELL = 3.4;

const ENLARGED = 1.4;

/** @type {(log: Log, entry: Entry) => boolean} */
export const holds = (log, { index, term, command }) => log.entries.some((old) => old.index === index && old.term === term && old.command === command);

// staysShort is true of a log that, like those in the paper's figures, can be drawn larger all through the run.
/** @type {(lane: Lane, room: number) => boolean} */
const staysShort = ({ log = [] }, room) => log.every(({ value }) => {
  const { index = 0, command = "" } = value.entries?.at(-1) ?? {};
  return command.length <= 5 && index * SMALLEST_NAMED * ENLARGED < room - 1;
});

export class LogTable {
  // The last entries get room for their commands. Earlier ones show their term
  // alone, and those that find no room at all are counted.
  /** @param {State} state @param {Lane[]} servers */
  constructor(state, servers) {
    this.state = state;
    const logs = servers.map((lane) => logAt(lane, state.at));
    const entries = logs.flatMap((log) => log.entries);
    this.end = Math.max(0, ...logs.map((log) => log.entries.at(-1)?.index ?? log.snapshot));
    /** @param {number} index */
    const wanted = (index) => {
      const longest = Math.max(0, ...entries.filter((entry) => entry.index === index).map(({ command = "no-op" }) => command.length));
      return longest ? clamp(0.7 + CELL_CHARACTER * longest, SMALLEST_NAMED, WIDEST_CELL) : NARROW_CELL;
    };

    const beside = Number.parseFloat(getComputedStyle($("servers")).getPropertyValue("--who"));
    let room = $("servers").clientWidth / em() - beside - NARROW_CELL - 1;
    this.large = hall && innerWidth > 896 && state.run.groups.length === 1 && servers.every((lane) => staysShort(lane, room));
    if (this.large) room = room / ENLARGED - 0.5;
    const latest = [0, 1].filter((back) => back < this.end).map((back) => wanted(this.end - back));
    room -= latest.reduce((sum, width) => sum + width, 0);
    const earlier = this.end - latest.length;
    const shown = earlier * NARROW_CELL <= room ? earlier : Math.max(0, Math.floor((room - GAP_CELL) / NARROW_CELL));
    this.start = earlier - shown + 1;
    room -= shown * NARROW_CELL + (this.start > 1 ? GAP_CELL : 0);
    for (let index = earlier; index >= this.start; index--) {
      const more = wanted(index) - NARROW_CELL;
      room -= more;
      latest.push(NARROW_CELL + (room >= 0 ? more : 0));
    }
    this.widths = [...latest.reverse(), NARROW_CELL]; // the last is for a pointer past the end
  }

  /** @param {...Child} children */
  grid(...children) {
    const columns = [this.start > 1 ? GAP_CELL : 0, ...this.widths].map((width) => `${width}em`).join(" ");
    return html("div", { class: "log", style: `grid-template-columns: ${columns}; font-size: ${this.large ? ENLARGED : 1}em` }, children);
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
      log.entries.map((entry) => entry.index >= this.start && this.cell(entry, log, before)),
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

  /** @param {Entry} entry @param {Log} log @param {Log} before */
  cell(entry, log, before) {
    const { index, term, command = this.state.run.inferred ? "" : "no-op" } = entry;
    const style = classes("cell", termClass(term), index <= log.commit && "committed", index === log.commit && "commit");
    const narrow = this.widths[index - this.start] === NARROW_CELL;
    return marked(this.state.since !== NONE && !holds(before, entry), [html("b", {}, String(term)), html("small", {}, narrow && command ? "…" : command)],
      { class: style, style: this.place(index), title: `${index}@${term} ${command}`, "data-slot": `${index}@${term}` });
  }
}

// fitCells makes the cells as tall as the hall's screen allows.
/** @param {boolean} large */
export function fitCells(large) {
  const list = $("servers");
  for (const size of ["tall", "", "low", "low lowest"].slice(Number(large))) {
    list.className = size;
    if (list.scrollHeight <= list.clientHeight) return;
  }
}
