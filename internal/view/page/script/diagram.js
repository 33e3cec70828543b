// The space-time diagram. Only what is on screen is drawn, so a long run costs no more than a short one.

const RANK = { message: 1, step: 2, term: 3, act: 4, mishap: 5, role: 6, evidence: 7, now: 8, violation: 9, cause: 10 };
const MAX_ARROWS = 500;

const line = (x1, y1, x2, y2, style) => svg("line", { x1, y1, x2, y2, class: style });
const cross = (x, y, r, style) => svg("path", { d: `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`, class: style });
const diamond = (x, y, r, style) => svg("path", { d: `M${x} ${y - r}l${r} ${r}l${-r} ${r}l${-r} ${-r}z`, class: style });

// arrow draws a message. Its style is a list of classes, and one that is lost ends in a cross.
function arrow(x1, y1, x2, y2, style) {
  const degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  const head = svg("path", { d: "M-1 0l-6 -2.4v4.8z", class: "solid", transform: `translate(${x2} ${y2}) rotate(${degrees})` });
  return svg("g", { class: classes("message", ...style) },
    line(x1, y1, x2, y2, "flight"),
    style.includes("copy") && line(x1, y1, x2, y2, "core"),
    style.includes("lost") ? cross(x2, y2, 4, "glyph") : head);
}

class Drawing {
  constructor({ camera, filter, at, since }) {
    const horizon = [lastMoment, !hall && failure?.moment, opening?.moment].includes(at) ? camera.width : camera.x(at);
    const targets = (camera.targets = new Targets());
    Object.assign(this, { camera, filter, at, since, horizon, targets, rows: camera.rows, labels: new Labels(camera.width, horizon, targets) });
    this.shown = camera.between(GUTTER - MARGIN, camera.width + MARGIN);
    this.first = countWhile(camera.columns.xs, (x) => x * camera.zoom < camera.left - 2 * MARGIN);
    this.last = countWhile(camera.columns.xs, (x) => x * camera.zoom < camera.left + camera.width) - 1;
  }

  // stretch gives the ends on screen of something that lasts from one moment to another.
  stretch(from, to) {
    return [Math.max(this.camera.x(from), GUTTER), Math.min(this.camera.x(to), this.camera.width)];
  }

  draw() {
    const hatch = svg("pattern", { id: "hatch", width: 7, height: 7, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" }, line(3, 0, 3, 7, ""));
    const arrows = underway(this.filter, this.first - 1, this.last).slice(-MAX_ARROWS);
    return [
      hatch, this.bands(), this.partitions(), this.rows.ys.map((_, i) => this.lane(i)), this.operations(),
      arrows.map((message) => this.message(message)), this.shown.map((moment) => this.event(moment)),
      this.pins(), this.cursor(), this.labels.draw(), this.gutter(), this.axis(),
    ].flat(3).filter(Boolean);
  }

  // bands puts each group's lanes on a ground of their own, if there are several.
  bands() {
    return this.rows.bands.map(({ top, height }) => svg("rect", { x: GUTTER, y: top, width: this.camera.width - GUTTER, height, class: "band" }));
  }

  partitions() {
    return spansOf(run.network, this.first, this.last).map(({ from, to, value: { text, isolated = [] } }) => {
      const [left, right] = this.stretch(from, to);
      if (!text || right - left < 1) return [];
      const band = (y, height) => svg("rect", { x: left, y: y - height / 2, width: right - left, height, class: "partition" });
      const fits = Math.floor((right - left - 16) / CHARACTER);
      const words = text.length > fits ? text.replace(/^partition /, "") : text;
      if (fits > 5) this.labels.wish(RANK.role, shorten(words, fits), "partition", [[left + 13, 10, 0]]);
      return [band(10, 16), line(left, 2, left, 18, "partition"), isolated.filter((lane) => lane in this.rows.ys).map((lane) => band(this.rows.ys[lane], lanes[lane].server ? 30 : 18))];
    });
  }

  lane(index) {
    const [lane, y] = [lanes[index], this.rows.ys[index]];
    const spans = spansOf(lane.standing, this.first, this.last);
    if (!(spans[0]?.from <= this.first)) spans.unshift({ from: this.first, to: spans[0]?.from ?? NONE, value: { role: "", term: 0 } });
    return spans.map(({ from, to, value: { role, term, frozen } }) => {
      const [left, right] = this.stretch(from, to);
      if (right - left < 1) return [];
      const look = frozen ? "frozen" : (["leader", "down", "candidate"].find((name) => role.endsWith(name)) ?? "");
      const words = role === "down" ? role : [frozen && "frozen", look && role, term > 0 && `term ${term}`].filter(Boolean).join(", ");
      if (words && (look || right - left > 30)) {
        const heights = look ? [-14, 14] : [-11]; // a bare term must not be taken for the next lane's
        const spots = [8, 50, 100].filter((dx) => dx === 8 || left + dx + 40 < right).flatMap((dx) => heights.map((dy) => [left + dx, y + dy, 0]));
        this.labels.wish(look ? RANK.role : RANK.term, words, look, spots);
      }
      return line(left, y, right, y, classes("lane", look || (!lane.server && "client")));
    });
  }

  operations() {
    const lasting = (o) => o.lane !== NONE && o.call <= this.last && (o.return === NONE || o.return >= this.first);
    return operations.filter((o) => lasting(o) && shows(this.filter, o.call)).slice(-MAX_ARROWS).map((o) => {
      const [left, right] = this.stretch(o.call, o.return);
      return right > left && line(left, this.rows.ys[o.lane], right, this.rows.ys[o.lane], "operation");
    });
  }

  message(m) {
    const [x1, y1] = [this.camera.x(m.sent), this.rows.ys[m.from]];
    const shortfall = m.lost || m.ended === NONE ? 16 * Math.sign(this.rows.ys[m.to] - y1) : 0;
    const [x2, y2] = [this.camera.x(m.ended), this.rows.ys[m.to] - shortfall];
    const level = moments[m.sent].level;
    const cause = m === messages[opening?.message];
    const now = this.since === this.at - 1 && moments[this.at].message === moments[m.sent].message;
    const mishap = m.lost ? "lost" : m.copy ? "copy" : m.late ? "late" : "";
    const client = !lanes[m.from].server || !lanes[m.to].server;
    const style = mishap || (client ? "request" : "");

    const exhibited = level === EVIDENCE && (mishap || !client);
    const notable = mishap && (!m.lost || m.lost === "dropped");
    const ofThisStep = stepAt(m.sent) === stepAt(this.at);
    if (cause || now || exhibited || (level > 0 && (notable || (ofThisStep && !client && m.request === NONE)))) {
      const rank = cause ? RANK.cause : now ? RANK.now : notable ? RANK.mishap : exhibited ? RANK.term : RANK.message;
      const [left, right] = [Math.max(x1, GUTTER), Math.min(x2, this.camera.width)];
      const along = (part) => {
        const x = left + (right - left) * part;
        return [x, y1 + ((y2 - y1) * (x - x1)) / (x2 - x1 || 1)];
      };
      const spots = (m.lost ? [1, 0.7, 0.5, 0.3] : [0.5, 0.3, 0.7, 0.15, 0.85]).map(along).flatMap(([x, y]) => [[x + 9, y, 0], [x - 9, y, 1]]);
      const clear = spots.filter(([, y]) => this.rows.ys.every((lane) => Math.abs(lane - y) > 8));
      const words = classes(mishap && `${mishap}:`, m.label, cause && m.fields);
      const lastResort = cause ? [-24, 24, -12, 12].map((dy) => [clamp(x2, GUTTER, this.camera.width), y2 + dy, 1]) : [];
      this.labels.wish(rank, words, classes(style, cause && "cause"), [...(cause ? clear.filter(([, , share]) => share) : clear), ...lastResort], m.sent);
    }
    this.targets.arrow(m, x1, y1, x2, y2);
    const drawn = arrow(x1, y1, x2, y2, [style, m.copy && "copy", (level === 0 || (mishap && !notable && level === 1)) && "routine", now && "now", cause && "cause"]);
    drawn.append(svg("title", {}, `${route(m)}\n${m.fields}`));
    return drawn;
  }

  event(index) {
    const { kind, lane, message, mark, level, tag, text } = moments[index];
    const [x, y] = [this.camera.x(index), this.rows.ys[lane]];
    if (kind === "finding") {
      this.labels.reserve(x, y, 12);
      this.targets.mark(index, x, y);
      this.labels.wish(RANK.violation, tag, "violation", [[x + 16, y - 17, 0], [x + 16, y + 17, 0], [x, y - 22, 0.5], [x, y + 22, 0.5]], index);
      return svg("g", { class: "violation step" }, diamond(x, y, 11, "solid"), svg("text", { x, y: y + 4 }, finding.sure ? "!" : "?"), svg("title", {}, text));
    }
    if (mark === "violation") {
      if (!reached(index, this.at)) return [];
      this.targets.arrow({ sent: index, ended: NONE }, x, 2, x, this.rows.bottom);
      this.labels.wish(RANK.violation, "✕ violation", "violation", [[x - 5, 10, 1], [x - 5, 23, 1]], index);
      return line(x, 2, x, this.rows.bottom, "violation");
    }
    if (kind === "step") {
      const step = steps[stepAt(index)];
      if (!step.text || step.text.startsWith("expect ") || (step.lines?.[0].first ?? index) !== index) return [];
      const current = step === steps[stepAt(this.at)];
      const room = current ? this.camera.width - x - 6 : this.camera.x(step.last) - x; // so that it stands over no other step
      this.labels.wish(current ? RANK.role : RANK.step, step.text, "strong", [[x + 4, 10, 0, room], ...(current ? [[x - 4, 10, 1]] : [])]);
      return line(x, 2, x, this.rows.bottom, "boundary");
    }
    if (kind === "assigned") {
      this.labels.wish(RANK.role, text.split(":")[0], "strong", [[x + 4, 10, 0], [x - 4, 10, 1]], index);
      return svg("g", {}, line(x, 2, x, this.rows.bottom, "boundary"), svg("title", {}, text));
    }
    if (lane === NONE || message !== NONE) return [];

    this.targets.mark(index, x, y);
    const told = this.filter.prints || ["note", "start", "snapshot", "installed", "restart"].includes(kind) || (!scripted && ["call", "return"].includes(kind));
    const rank = index === this.at ? RANK.now : level === EVIDENCE ? RANK.evidence : told && RANK.act + x / this.camera.width / 2; // the later the better
    if (rank && kind !== "role" && kind !== "crash") this.labels.wish(rank, tag, rank >= RANK.evidence || !lanes[lane].server ? "strong" : "", this.spotsFor(index, x, y), index);
    const pinned = clues.some((clue) => clue.moment === index);
    return svg("g", {}, !pinned && this.glyph(moments[index], x, y), svg("title", {}, text));
  }

  // spotsFor keeps a client's label on its own lane, and clear of its other operations.
  spotsFor(index, x, y) {
    const { lane } = moments[index];
    if (lanes[lane].server) return around(x, y);
    const own = operations.filter((o) => o.lane === lane);
    const before = own.findLast((o) => o.return !== NONE && o.return < index - 2);
    const after = own.find((o) => o.call > index);
    const left = Math.max(GUTTER, before ? this.camera.x(before.return) + 6 : 0);
    const right = Math.min(this.camera.width, after ? this.camera.x(after.call) - 6 : Infinity);
    const heights = this.rows.client < 24 ? [y] : this.rows.client < 40 ? [y - 11] : [y - 12, y + 12];
    const sides = [[x - 4, 0, right - x + 4], [x + 4, 1, x + 4 - left]];
    if (!/^(sends|calls) /.test(moments[index].tag)) sides.reverse(); // an answer ends its operation
    return sides.flatMap(([at, share, room]) => heights.map((height) => [at, height, share, room]));
  }

  glyph({ kind, index }, x, y) {
    switch (kind) {
      case "apply": {
        const half = 4 + 2.6 * String(index ?? 0).length;
        this.labels.reserve(x, y, 7);
        return svg("g", { class: "apply" }, svg("rect", { x: x - half, y: y - 7, width: 2 * half, height: 14, rx: 3 }), svg("text", { x, y: y + 3.5 }, String(index ?? 0)));
      }
      case "crash":
        return [svg("rect", { x: x - 7, y: y - 7, width: 14, height: 14, class: "solid down" }), cross(x, y, 3.5, "glyph reversed")];
      case "restart":
        return svg("path", { d: `M${x - 5} ${y - 7}l12 7l-12 7z`, class: "solid leader" });
      case "snapshot":
      case "installed":
        return diamond(x, y, 6, kind === "installed" ? "solid strong" : "paper strong");
      case "log":
        return line(x, y + 3, x, y + 9, "");
      case "save":
        return svg("rect", { x: x - 2.5, y: y + 3, width: 5, height: 5, class: "solid" });
      default:
        return svg("circle", { cx: x, cy: y, r: kind === "start" ? 4 : 2.5, class: "solid strong" });
    }
  }

  // pins numbers the clues as the failure's list does.
  pins() {
    return clues.map(({ moment }, i) => {
      if (moment < this.first || moment > this.last || !shows(this.filter, moment)) return [];
      const earlier = clues.slice(0, i).filter((clue) => clue.moment === moment).length;
      const [x, y] = [this.camera.x(moment) + 15 * earlier, this.rows.ys[moments[moment].lane] ?? 10];
      this.labels.reserve(x, y, 9);
      this.targets.mark(moment, x, y);
      return svg("g", { class: "pin" }, svg("circle", { cx: x, cy: y, r: 9, class: "solid" }), svg("text", { x, y: y + 4 }, String(i + 1)));
    });
  }

  // cursor marks the present, and veils what is still to come.
  cursor() {
    const x = this.camera.x(this.at);
    const from = Math.max(this.horizon + 10, 0);
    return [
      from < this.camera.width && svg("rect", { x: from, y: 0, width: this.camera.width - from, height: this.rows.bottom + 4, class: "veil" }),
      this.at !== failure?.moment && this.at !== finding?.moment && line(x, this.rows.top - 4, x, this.rows.bottom, "cursor"),
    ];
  }

  gutter() {
    const blamed = failure && reached(failure.moment, this.at) ? [...(failure.blamed ?? []), opening?.lane] : [];
    return [
      svg("rect", { width: GUTTER, height: "100%", class: "paper" }),
      this.rows.ys.map((y, i) => svg("text", { x: 6, y: y + 4, class: classes("name", blamed.includes(i) && "blamed") }, shortNames[i])),
    ];
  }

  axis() {
    let free = GUTTER;
    return this.shown.map((moment) => {
      const x = this.camera.x(moment);
      if (x < free || x > this.camera.width - 56) return [];
      free = x + 100;
      return [line(x, this.rows.bottom + 5, x, this.rows.bottom + 16, "boundary"), svg("text", { x: x + 3, y: this.rows.bottom + 15 }, clock(moment))];
    });
  }
}

function drawDiagram(view) {
  const { width, rows, scale } = view.camera;
  fill($("diagram"), { height: (rows.bottom + 19) * scale, viewBox: `0 0 ${width} ${rows.bottom + 19}` }, []);
  $("diagram").replaceChildren(...new Drawing(view).draw());
}

