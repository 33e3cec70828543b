// The space-time diagram. Only what is on screen is drawn, so a long run costs no more than a short one.

/** @import { State } from "../state.js" */
/** @import { Message } from "../types.js" */
import { classes, element, fill, redraw, svg } from "../base/dom.js";
import { clamp, countWhile } from "../base/numbers.js";
import { arrow, line } from "../base/shapes.js";
import { shorten } from "../base/text.js";
import { hall } from "../given.js";
import { EVIDENCE, LOOKS, NONE, spansOf } from "../run.js";
import { drawEvent, drawPins } from "./events.js";
import { CHARACTER, Labels, RANK } from "./labels.js";
import { MARGIN } from "./layout.js";
import { Targets } from "./targets.js";

/** @typedef {ReturnType<typeof sceneOf>} Scene */

const MAX_ARROWS = 500;

/** @param {State} state */
export function drawDiagram(state) {
  const { run, filter, camera } = state;
  camera.targets = new Targets();
  const scene = sceneOf(state);
  const hatch = svg("pattern", { id: "hatch", width: 7, height: 7, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" }, line(3, 0, 3, 7, ""));
  const height = camera.rows.bottom + 19;
  redraw(fill(element("diagram", SVGElement), { height: height * camera.scale, viewBox: `0 0 ${camera.width} ${height}` }),
    hatch, bands(scene), partitions(scene), camera.rows.ys.map((_, i) => lane(scene, i)), operations(scene),
    run.underway(filter, scene.first - 1, scene.last).slice(-MAX_ARROWS).map((m) => message(scene, m)),
    scene.shown.map((moment) => drawEvent(scene, moment)),
    drawPins(scene), cursor(scene), scene.labels.draw(), names(scene), axis(scene));
}

// sceneOf finds the moments that are on screen, from first to last.
/** @param {State} state */
function sceneOf({ run, camera, filter, at, since }) {
  const horizon = [run.lastMoment, !hall && run.failure?.moment, run.opening?.moment].includes(at) ? camera.width : camera.x(at);
  return {
    run, camera, filter, at, since, horizon,
    rows: camera.rows,
    labels: new Labels(camera, horizon),
    shown: camera.between(camera.gutter - MARGIN, camera.width + MARGIN),
    first: countWhile(camera.columns.xs, (x) => x * camera.zoom < camera.left - 2 * MARGIN),
    last: countWhile(camera.columns.xs, (x) => x * camera.zoom < camera.left + camera.width) - 1,
  };
}

// stretch gives the ends on screen of something that lasts from one moment to another.
/** @type {(scene: Scene, from: number, to: number) => [number, number]} */
const stretch = ({ camera }, from, to) => [Math.max(camera.x(from), camera.gutter), Math.min(camera.x(to), camera.width)];

// bands puts each group's lanes on a ground of their own, if there are several.
/** @param {Scene} scene */
const bands = ({ camera, rows }) =>
  rows.bands.map(({ top, height }) => svg("rect", { x: camera.gutter, y: top, width: camera.width - camera.gutter, height, class: "band" }));

/** @param {Scene} scene */
function partitions(scene) {
  const { run, rows, labels } = scene;
  return spansOf(run.network, scene.first, scene.last).map(({ from, to, value: { text, sides = text, isolated = [] } }) => {
    const [left, right] = stretch(scene, from, to);
    if (!text || right - left < 1) return null;
    /** @type {(y: number, height: number) => SVGElement} */
    const band = (y, height) => svg("rect", { x: left, y: y - height / 2, width: right - left, height, class: "partition" });
    const fits = Math.floor((right - left - 16) / CHARACTER);
    if (fits > 5) labels.wish(RANK.role, shorten(text.length > fits ? sides : text, fits), "partition", [[left + 13, 10, 0]]);
    const cutOff = isolated.filter((i) => i in rows.ys).map((i) => band(rows.ys[i], run.lanes[i].server ? 30 : 18));
    return [band(10, 16), line(left, 2, left, 18, "partition"), cutOff];
  });
}

/** @param {Scene} scene @param {number} index */
function lane(scene, index) {
  const [{ standing, server }, y] = [scene.run.lanes[index], scene.rows.ys[index]];
  const spans = spansOf(standing, scene.first, scene.last);
  if (!(spans[0]?.from <= scene.first)) spans.unshift({ from: scene.first, to: spans[0]?.from ?? NONE, value: { role: "", term: 0 } });
  return spans.map(({ from, to, value: { role, term, frozen } }) => {
    const [left, right] = stretch(scene, from, to);
    if (right - left < 1) return null;
    const look = frozen ? "frozen" : (LOOKS.get(role) ?? "");
    const words = role === "down" ? role : [frozen && "frozen", look && role, term > 0 && `term ${term}`].filter(Boolean).join(", ");
    if (words && (look || right - left > 30)) {
      const heights = look ? [-14, 14] : [-11]; // a bare term must not be taken for the next lane's
      const spots = [8, 50, 100].filter((dx) => dx === 8 || left + dx + 40 < right).flatMap((dx) => heights.map((dy) => [left + dx, y + dy, 0]));
      scene.labels.wish(look ? RANK.role : RANK.term, words, look, spots);
    }
    return line(left, y, right, y, classes("lane", look || (!server && "client")));
  });
}

/** @param {Scene} scene */
function operations(scene) {
  const { run, rows, filter, first, last } = scene;
  const lasting = run.operations.filter((o) => o.lane !== NONE && o.call <= last && (o.return === NONE || o.return >= first));
  return lasting.filter((o) => run.shows(filter, o.call)).slice(-MAX_ARROWS).map((o) => {
    const [left, right] = stretch(scene, o.call, o.return);
    return right > left && line(left, rows.ys[o.lane], right, rows.ys[o.lane], "operation");
  });
}

/** @param {Scene} scene @param {Message} m */
function message(scene, m) {
  const { run, camera, rows, at, since } = scene;
  const [x1, y1] = [camera.x(m.sent), rows.ys[m.from]];
  const shortfall = m.lost || m.ended === NONE ? 16 * Math.sign(rows.ys[m.to] - y1) : 0;
  const [x2, y2] = [camera.x(m.ended), rows.ys[m.to] - shortfall];
  const { level } = run.moments[m.sent];
  const cause = m === run.messages[run.opening?.message ?? NONE];
  const now = since === at - 1 && run.messageAt(at) === m;
  const mishap = m.lost ? "lost" : m.copy ? "copy" : m.late ? "late" : "";
  const client = run.isClients(m);
  const style = mishap || (client ? "request" : "");

  const exhibited = level === EVIDENCE && (mishap || !client);
  const notable = mishap && (!m.lost || m.lost === "dropped");
  const ofThisStep = run.stepAt(m.sent) === run.stepAt(at);
  if (cause || now || exhibited || (level > 0 && (notable || (ofThisStep && !client && m.request === NONE)))) {
    const rank = cause ? RANK.cause : now ? RANK.now : notable ? RANK.mishap : exhibited ? RANK.term : RANK.message;
    const [left, right] = stretch(scene, m.sent, m.ended);
    const spots = (m.lost ? [1, 0.7, 0.5, 0.3] : [0.5, 0.3, 0.7, 0.15, 0.85]).flatMap((part) => {
      const x = left + (right - left) * part;
      const y = y1 + ((y2 - y1) * (x - x1)) / (x2 - x1 || 1);
      return rows.ys.some((laneY) => Math.abs(laneY - y) <= 8) ? [] : [...(cause ? [] : [[x + 9, y, 0]]), [x - 9, y, 1]];
    });
    const lastResort = cause ? [-24, 24, -12, 12].map((dy) => [clamp(x2, camera.gutter, camera.width), y2 + dy, 1]) : [];
    const words = classes(mishap && `${mishap}:`, m.label, cause && m.fields);
    scene.labels.wish(rank, words, classes(style, cause && "cause"), [...spots, ...lastResort], m.sent);
  }
  camera.targets.arrow(m, x1, y1, x2, y2);
  const routine = level === 0 || (mishap && !notable && level === 1);
  const drawn = arrow(x1, y1, x2, y2, [style, m.copy && "copy", routine && "routine", now && "now", cause && "cause"]);
  return fill(drawn, {}, [svg("title", {}, `${run.route(m)}\n${m.fields}`)]);
}

// cursor marks the present, and veils what is still to come.
/** @param {Scene} scene */
function cursor({ run: { failure }, camera, rows, at, horizon }) {
  const [x, from] = [camera.x(at), Math.max(horizon + 10, 0)];
  return [
    from < camera.width && svg("rect", { x: from, y: 0, width: camera.width - from, height: rows.bottom + 4, class: "veil" }),
    at !== failure?.moment && at !== failure?.finding?.moment && line(x, rows.top - 4, x, rows.bottom, "cursor"),
  ];
}

/** @param {Scene} scene */
function names({ run, camera, rows, at }) {
  const blamed = run.failure && run.reached(run.failure.moment, at) ? [...(run.failure.blamed ?? []), run.opening?.lane] : [];
  return [
    svg("rect", { width: camera.gutter, height: "100%", class: "paper" }),
    rows.ys.map((y, i) => svg("text", { x: 6, y: y + 4, class: classes("name", blamed.includes(i) && "blamed") }, run.shortNames[i])),
  ];
}

/** @param {Scene} scene */
function axis({ run, camera, rows, shown }) {
  let free = camera.gutter;
  return shown.map((moment) => {
    const x = camera.x(moment);
    if (x < free || x > camera.width - 56) return null;
    free = x + 100;
    return [line(x, rows.bottom + 5, x, rows.bottom + 16, "boundary"), svg("text", { x: x + 3, y: rows.bottom + 15 }, run.clock(moment))];
  });
}
