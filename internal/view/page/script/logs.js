// The logs as in the paper's figures: rows of cells that line up by index, coloured by term.

const TERM_COLOURS = 8;
// Widths, in ems.
const NARROW_CELL = 1.7;
const SMALLEST_NAMED = 2.8;
const ENLARGED = 1.4;
const WIDEST_CELL = 6.6;
const CELL_CHARACTER = 0.48;
const GAP_CELL = 3.4;

const termClass = (term) => `term-${term > 0 ? ((term - 1) % TERM_COLOURS) + 1 : 0}`;

const holds = (log, { index, term, command }) => log.entries.some((old) => old.index === index && old.term === term && old.command === command);

class LogTable {
  // The last entries get room for their commands. Earlier ones show their term
  // alone, and those that find no room at all are counted.
  constructor(servers, { at, since }) {
    Object.assign(this, { at, since });
    const entries = servers.flatMap((lane) => logAt(lane, at).entries);
    const beside = getComputedStyle($("servers")).getPropertyValue("--who");
    this.end = Math.max(0, ...servers.map((lane) => logAt(lane, at).entries.at(-1)?.index ?? logAt(lane, at).snapshot));
    const wanted = (index) => {
      const longest = Math.max(0, ...entries.filter((entry) => entry.index === index).map(({ command = "no-op" }) => command.length));
      return longest ? clamp(0.7 + CELL_CHARACTER * longest, SMALLEST_NAMED, WIDEST_CELL) : NARROW_CELL;
    };

    let room = $("servers").clientWidth / em() - Number.parseFloat(beside) - NARROW_CELL - 1;
    // Logs that stay short all through the run, as in the paper's figures, are drawn larger.
    const isBrief = ({ index, command = "" }) => command.length <= 5 && index * SMALLEST_NAMED * ENLARGED < room - 1;
    this.large = hall && innerWidth > 896 && serverGroups().length === 1 && servers.every((lane) => (lane.log ?? []).every(({ value }) => isBrief(value.entries?.at(-1) ?? { index: 0 })));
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

  grid(kind, children) {
    const columns = [this.start > 1 ? GAP_CELL : 0, ...this.widths].map((width) => `${width}em`).join(" ");
    return html("div", { class: kind, style: `grid-template-columns: ${columns}; font-size: ${this.large ? ENLARGED : 1}em` }, children);
  }

  // place puts something under the indexes from one to another. Those before the start share the first column.
  place(from, to = from) {
    const column = (index) => Math.max(index - this.start + 2, 1);
    return `grid-column: ${column(from)} / ${column(to) + 1}`;
  }

  heading() {
    const numbers = this.widths.slice(0, -1).map((_, i) => html("span", { style: this.place(this.start + i) }, String(this.start + i)));
    const gap = this.start > 1 && html("span", { style: this.place(0) }, this.start > 2 ? `1–${this.start - 1}` : "1");
    return html("div", { class: "indexes" }, html("span", {}, this.end > 0 ? "index" : "The logs are empty."), this.grid("log", [gap, ...numbers]));
  }

  row(lane) {
    const [log, before, progress] = [logAt(lane, this.at), logAt(lane, this.since), progressAt(lane, this.at)];
    const first = Math.max(this.start, log.entries[0]?.index ?? log.snapshot + 1);
    const hidden = Math.min(first - 1, log.entries.at(-1)?.index ?? 0) - log.snapshot;
    const span = (from, to, changed, text) => marked(changed, html("small", {}, text), { class: "cell skipped", style: this.place(from, to), title: text });
    const pointer = (index, sign, kind) => index >= this.start && html("span", { class: `pointer ${kind}`, style: this.place(index), "aria-hidden": true }, sign);
    const inSnapshot = log.snapshot >= this.start || (log.snapshot > 0 && hidden <= 0);
    return this.grid("log", [
      inSnapshot && span(1, log.snapshot, log.snapshot !== before.snapshot, `snapshot ${log.snapshot}`),
      hidden > 0 && span(log.snapshot + 1, log.snapshot + hidden, false, `${hidden} more`),
      ...log.entries.filter((entry) => entry.index >= this.start).map((entry) => this.cell(entry, log, before)),
      progress && pointer(progress.match, "●", "match"), progress && pointer(progress.next, "▲", "next"),
    ]);
  }

  cell(entry, log, before) {
    const { index, term, command = run.inferred ? "" : "no-op" } = entry;
    const style = classes("cell", termClass(term), index <= log.commit && "committed", index === log.commit && "commit");
    const narrow = this.widths[index - this.start] === NARROW_CELL;
    return marked(this.since !== NONE && !holds(before, entry), [html("b", {}, String(term)), html("small", {}, narrow && command ? "…" : command)],
      { class: style, style: this.place(index), title: `${index}@${term} ${command}`, "data-slot": `${index}@${term}` });
  }
}

// fitCells makes the cells as tall as the hall's screen allows.
function fitCells(large) {
  const list = $("servers");
  for (const size of ["tall", "", "low", "low lowest"].slice(Number(large))) {
    list.className = size;
    if (list.scrollHeight <= list.clientHeight) return;
  }
}

