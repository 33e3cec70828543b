// The moments of the diagram that are not messages.

/** @import { Moment } from "../types.js" */
/** @import { Scene } from "./diagram.js" */
import { svg } from "../base/dom.js";
import { circle, cross, diamond, line } from "../base/shapes.js";
import { EVIDENCE, NONE } from "../run.js";
import { RANK } from "./labels.js";

const LABELLED_KINDS = ["note", "start", "snapshot", "installed", "restart"];

/** @param {Scene} scene @param {number} index */
export function drawEvent(scene, index) {
  const { run, camera, rows, labels, at } = scene;
  const { kind, lane, message, mark, tag = "", text } = run.moments[index];
  const [x, y] = [camera.x(index), rows.ys[lane]];
  if (kind === "finding") {
    labels.reserve(x, y, 12);
    camera.targets.mark(index, x, y);
    labels.wish(RANK.violation, tag, "violation", [[x + 16, y - 17, 0], [x + 16, y + 17, 0], [x, y - 22, 0.5], [x, y + 22, 0.5]], index);
    const sign = svg("text", { x, y: y + 4 }, run.failure?.finding?.sure ? "!" : "?");
    return svg("g", { class: "violation step" }, diamond(x, y, 11, "solid"), sign, svg("title", {}, text));
  }
  if (mark === "violation") {
    if (!run.reached(index, at)) return null;
    camera.targets.arrow({ sent: index, ended: NONE }, x, 2, x, rows.bottom);
    labels.wish(RANK.violation, "✕ violation", "violation", [[x - 5, 10, 1], [x - 5, 23, 1]], index);
    return line(x, 2, x, rows.bottom, "violation");
  }
  if (kind === "step") return startOfStep(scene, index);
  if (kind === "assigned") {
    labels.wish(RANK.role, tag, "strong", [[x + 4, 10, 0], [x - 4, 10, 1]], index);
    return svg("g", {}, line(x, 2, x, rows.bottom, "boundary"), svg("title", {}, text));
  }
  return lane !== NONE && message === NONE && eventOnLane(scene, index);
}

/** @param {Scene} scene @param {number} index */
function startOfStep({ run, camera, rows, labels, at }, index) {
  const [step, x] = [run.steps[run.stepAt(index)], camera.x(index)];
  if (!step.text || step.kind === "expect" || (step.lines?.[0].first ?? index) !== index) return null;
  const current = step === run.steps[run.stepAt(at)];
  const room = current ? camera.width - x - 6 : camera.x(step.last) - x; // so that it stands over no other step
  labels.wish(current ? RANK.role : RANK.step, step.text, "strong", [[x + 4, 10, 0, room], ...(current ? [[x - 4, 10, 1]] : [])]);
  return line(x, 2, x, rows.bottom, "boundary");
}

/** @param {Scene} scene @param {number} index */
function eventOnLane(scene, index) {
  const { run, camera, labels } = scene;
  const { kind, lane, level, tag = "", text } = run.moments[index];
  const [x, y, { server }] = [camera.x(index), scene.rows.ys[lane], run.lanes[lane]];
  camera.targets.mark(index, x, y);
  const told = scene.filter.prints || LABELLED_KINDS.includes(kind) || (!run.scripted && ["call", "return"].includes(kind));
  const rank = index === scene.at ? RANK.now : level === EVIDENCE ? RANK.evidence : told && RANK.act + x / camera.width / 2; // the later the better
  if (rank && kind !== "role" && kind !== "crash") {
    const spots = server ? [0.5, 0.1, 0.9].flatMap((share) => [[x, y - 15, share], [x, y + 15, share]]) : clientSpots(scene, index, x, y);
    labels.wish(rank, tag, rank >= RANK.evidence || !server ? "strong" : "", spots, index);
  }
  const pinned = run.clues.some((clue) => clue.moment === index);
  return svg("g", {}, !pinned && glyph(scene, run.moments[index], x, y), svg("title", {}, text));
}

// clientSpots keeps a client's label on its own lane, and clear of its other operations.
/** @param {Scene} scene @param {number} index @param {number} x @param {number} y */
function clientSpots({ run, camera, rows }, index, x, y) {
  const { lane, kind, at } = run.moments[index];
  const own = run.operations.filter((o) => o.lane === lane);
  const before = own.findLast((o) => o.return !== NONE && o.return < index - 2);
  const after = own.find((o) => o.call > index);
  const left = Math.max(camera.gutter, before ? camera.x(before.return) + 6 : 0);
  const right = Math.min(camera.width, after ? camera.x(after.call) - 6 : Infinity);
  const heights = rows.client < 24 ? [y] : rows.client < 40 ? [y - 11] : [y - 12, y + 12];
  const sides = [[x - 4, 0, right - x + 4], [x + 4, 1, x + 4 - left]];
  const sends = run.messages.some((m) => m.from === lane && m.sent > index && run.moments[m.sent].at === at);
  if (kind === "return" || (kind !== "call" && !sends)) sides.reverse(); // an answer ends its operation
  return sides.flatMap(([edge, share, room]) => heights.map((height) => [edge, height, share, room]));
}

/** @param {Scene} scene @param {Moment} moment @param {number} x @param {number} y */
function glyph({ labels }, { kind, index = 0 }, x, y) {
  switch (kind) {
    case "apply": {
      const half = 4 + 2.6 * String(index).length;
      labels.reserve(x, y, 7);
      return svg("g", { class: "apply" }, svg("rect", { x: x - half, y: y - 7, width: 2 * half, height: 14, rx: 3 }), svg("text", { x, y: y + 3.5 }, String(index)));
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
      return circle({ x, y }, kind === "start" ? 4 : 2.5, "solid strong");
  }
}

// drawPins numbers the clues as the failure's list does.
/** @param {Scene} scene */
export function drawPins({ run, camera, rows, labels, filter, first, last }) {
  return run.clues.map(({ moment }, i) => {
    if (moment < first || moment > last || !run.shows(filter, moment)) return null;
    const earlier = run.clues.slice(0, i).filter((clue) => clue.moment === moment).length;
    const [x, y] = [camera.x(moment) + 15 * earlier, rows.ys[run.moments[moment].lane] ?? 10];
    labels.reserve(x, y, 9);
    camera.targets.mark(moment, x, y);
    return svg("g", { class: "pin" }, circle({ x, y }, 9, "solid"), svg("text", { x, y: y + 4 }, String(i + 1)));
  });
}
