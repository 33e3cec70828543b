// Where things go in the diagram. Each shown moment has a column, so that a
// millisecond of activity gets more room than a second of silence.

const COLUMN_WIDTHS = { sent: 6, delivered: 7, lost: 16, step: 6, check: 2, apply: 17, start: 12, log: 7, crash: 26, restart: 26, partition: 22 };
const EVIDENCE = LEVELS.indexOf("evidence");

function columnWidth(moment, filter) {
  if (filter.prints) return 40;
  if (moment.kind === "finding") return 36;
  if (filter.level === EVIDENCE) return moment.message === NONE ? 26 : 11;
  if (moment.level === EVIDENCE) return 22;
  return moment.level === 0 ? 4.5 : (COLUMN_WIDTHS[moment.kind] ?? 11);
}

// layOutColumns gives every moment an x. A hidden one falls between its neighbours.
function layOutColumns(filter) {
  const layout = { shown: [], xs: new Float64Array(moments.length), width: 0 };
  moments.forEach((moment, i) => {
    const width = shows(filter, i) ? columnWidth(moment, filter) : 0;
    if (width) layout.shown.push(i);
    layout.xs[i] = layout.width + width / 2;
    layout.width += width;
  });
  return layout;
}

// layOutRows puts clients above servers, group by group, and squeezes the lanes
// if they are many. Among the evidence, a client that plays no part gets no row and no y.
function layOutRows(filter, shown, height) {
  const active = new Set(shown.flatMap((i) => [moments[i].lane, messages[moments[i].message]?.to]));
  const indexes = [...lanes.keys()];
  const servers = indexes.filter((i) => lanes[i].server);
  const clients = indexes.filter((i) => !lanes[i].server && (filter.level !== EVIDENCE || active.has(i)));
  const rows = { top: 22, bottom: 22, ys: [], bands: [] };
  const stack = (group, each) => {
    for (const i of group) {
      rows.ys[i] = rows.bottom + each / 2;
      rows.bottom += each;
    }
  };
  const share = (hall ? height - 38 - 4 * serverGroups().length : 250) / (servers.length + 0.75 * clients.length);
  rows.client = hall ? clamp(0.75 * share, 16, 80) : clamp(170 / clients.length, 16, 42);
  stack(clients, rows.client);
  const groups = serverGroups();
  const apart = groups.length > 1;
  for (const group of groups) {
    const top = (rows.bottom += apart ? 4 : 0);
    stack(group, hall ? clamp(share, apart ? 22 : 28, 110) : clamp(share, apart ? 28 : 40, 62));
    if (apart) rows.bands.push({ top, height: rows.bottom - top });
  }
  return rows;
}

const GUTTER = 22 + 8 * clamp(Math.max(...lanes.map((lane) => lane.name.length)), hall ? 5 : 2, 9);
const MARGIN = 24;

// Camera is the part of the columns that is on screen.
class Camera {
  left = 0;
  zoom = 1;

  constructor(filter) {
    this.columns = layOutColumns(filter);
    this.scale = hall ? em() / 14 : 1; // pixels to each unit of the drawing
    this.rows = layOutRows(filter, this.columns.shown, $("drawing").clientHeight / this.scale);
    this.width = $("drawing").clientWidth / this.scale;
    this.room = this.width - GUTTER - 2 * MARGIN;
    const spare = this.room / (this.columns.width + 1);
    this.zoom = filter.level === EVIDENCE ? clamp(spare * 0.96, 0.55, 6) : clamp(spare, this.width > 700 ? 1.2 : 1, 2.5);
  }

  x(moment) {
    return moment === NONE ? this.end : GUTTER + MARGIN + this.columns.xs[moment] * this.zoom - this.left;
  }

  get end() {
    return GUTTER + 2 * MARGIN + this.columns.width * this.zoom - this.left;
  }

  pan(pixels) {
    this.left = clamp(this.left + pixels, 0, this.columns.width * this.zoom - this.room);
  }

  // follow moves only if it must, and then shows mostly what led up to the moment.
  follow(moment) {
    const place = (this.x(moment) - GUTTER - MARGIN) / this.room;
    const usual = moment === opening?.moment ? 0.6 : 0.86; // what followed from a wrong step matters too
    this.pan(place < 0.2 || place > 0.9 ? (place - usual) * this.room : 0);
  }

  // between lists the shown moments between two places on the screen.
  between(left, right) {
    const { shown } = this.columns;
    return shown.slice(countWhile(shown, (i) => this.x(i) < left), countWhile(shown, (i) => this.x(i) <= right));
  }

  nearest(x) {
    return this.between(x - 60, x + 60).sort((a, b) => Math.abs(this.x(a) - x) - Math.abs(this.x(b) - x))[0] ?? NONE;
  }
}

