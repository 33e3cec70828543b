// The servers in a ring, with the clients beside it. Whatever has a colour also has a shape or a word.

/** @import { State } from "../state.js" */
import { $, classes, element, html, redraw, SMALL_TEXT, svg } from "../base/dom.js";
import { arrowhead, circle, cross, label, line, point, termClass } from "../base/shapes.js";
import { shorten } from "../base/text.js";
import { LOOKS, MILLISECOND, standingAt, valueAt } from "../run.js";
import { flights } from "./flights.js";
import { RingLayout } from "./layout.js";
import { target } from "./target.js";
import { ballots, seatOf } from "./votes.js";

const LONGEST_TIMEOUT = 800 * MILLISECOND; // a full circle, so that the shortest arc is the first to run out

/** @param {State} state */
export function drawRing(state) {
  const { run, at, since, playback } = state;
  const inForce = [valueAt(run.network, at)?.text, ...(valueAt(run.faults, at) ?? [])];
  const byEvent = !playback.mode && since === at - 1 && run.moments[at].kind !== "step";
  redraw($("in-force"), byEvent && html("li", { class: "event" }, run.moments[at].text), inForce.map((text) => text && html("li", {}, text)));

  const ring = (state.ring = new RingLayout(run));
  const present = run.lanesAt(at);
  const links = present.map((from) => present.map((to) => to > from && link(state, ring, from, to)));
  const nodes = present.map((i) => (run.lanes[i].server ? server : client)(state, ring, i));
  const candidates = run.servers.filter((i) => LOOKS.get(standingAt(run.lanes[i], at).role) === "candidate");
  redraw(element("ring-nodes", SVGElement), links, nodes, candidates.map((i) => ballots(state, ring, i)));
  drawMotion(state);
}

// drawMotion draws what changes between two moments.
/** @param {State} state */
export function drawMotion(state) {
  const { run, ring } = state;
  if (ring) redraw(element("ring-motion", SVGElement), run.servers.map((i) => timerArc(state, ring, i)), flights(state, ring));
}

/** @param {State} state @param {RingLayout} ring @param {number} from @param {number} to */
function link({ run, at }, ring, from, to) {
  const [forth, back] = [run.isCut(from, to, at), run.isCut(to, from, at)];
  const cut = forth || back;
  if (!cut && !run.peersOf(from).includes(to)) return null;
  const [a, b] = [ring.between(from, to, 0), ring.between(from, to, 1)];
  const middle = forth ? ring.between(from, to, 0.5) : ring.between(to, from, 0.5);
  return svg("g", { class: classes("link", cut && "cut"), ...target(`link ${from} ${to}`, `link of ${run.lanes[from].name} and ${run.lanes[to].name}`, -1) },
    line(a.x, a.y, b.x, b.y, "reach"), line(a.x, a.y, b.x, b.y, "wire"),
    cut && cross(middle.x, middle.y, 0.3 * ring.unit, "glyph"),
    forth !== back && arrowhead(point(middle, middle.angle, -ring.unit), middle.angle, 0.45 * ring.unit, "solid"));
}

// A server that has no vote is square.
/** @param {State} state @param {RingLayout} ring @param {number} index */
function server(state, ring, index) {
  const [lane, name, place, { unit }] = [state.run.lanes[index], state.run.shortNames[index], ring.places[index], ring];
  const { role, term, votedFor, frozen } = standingAt(lane, state.at);
  const [look, seat] = [LOOKS.get(role) ?? "follower", seatOf(state.run, index, state.at)];
  const following = seat !== "voter" ? seat : votedFor ? `voted ${votedFor}` : role;
  const words = frozen ? `frozen ${role}` : look === "follower" ? following : role;
  const half = 0.85 * place.r;
  const square = { x: place.x - half, y: place.y - half, width: 2 * half, height: 2 * half, rx: 0.2 * half, class: "body" };
  const smallest = (SMALL_TEXT * unit) / place.r;
  /** @param {number} share */
  const size = (share) => ({ style: `font-size: ${share * place.r}px` });
  const pressable = target(`node ${index}`, `${lane.name}, ${role}, term ${term}${seat === "voter" ? "" : `, ${seat}`}`);
  return svg("g", { class: classes("node", look, seat, frozen && "frozen", termClass(term)), style: `--radius: ${place.r}px`, ...pressable },
    circle(place, place.r + 0.5 * unit, "halo"), seat === "voter" ? circle(place, place.r, "body") : svg("rect", square),
    svg("text", { x: place.x, y: place.y - 0.02 * place.r, class: "title", ...size(Math.max(Math.min(0.6, 2.2 / name.length), Math.min(smallest, 2.8 / name.length))) }, name),
    svg("text", { x: place.x, y: place.y + Math.max(0.42 * place.r, 0.8 * unit), ...size(Math.max(0.34, smallest)) },
      look === "down" ? "✕" : `${place.r > 1.9 * unit ? "term " : ""}${term}`),
    place.roomy && label({ x: place.x, y: place.above ? place.y - place.r - 0.7 * unit : place.y + place.r + 1.4 * unit }, words, "role"));
}

/** @param {State} state @param {RingLayout} ring @param {number} index */
function client({ run, at }, { unit, places, clientsWidth: width, clientHeight: height }, index) {
  const [lane, name, place] = [run.lanes[index], run.shortNames[index], places[index]];
  const down = standingAt(lane, at).role === "down";
  const news = down ? "down" : (valueAt(lane.news, at) ?? "");
  const [verb, ...rest] = news.split(" ");
  const rows = news.length * 0.5 * unit > width ? [verb, rest.join(" ")] : [news];
  const half = Math.min(width / 2 - 2, Math.max(2, 0.5 + 0.33 * name.length) * unit);
  /** @param {string} text */
  const squeezed = (text) => text.length * 0.56 * unit > width && { textLength: width - 2, lengthAdjust: "spacingAndGlyphs" };
  return svg("g", { class: classes("node", "client", down && "down"), ...target(`node ${index}`, `client ${lane.name}`) },
    svg("rect", { x: place.x - half, y: place.y - height / 2, width: 2 * half, height, rx: 0.5 * unit, class: "body" }),
    label({ x: place.x, y: place.y + 0.35 * unit }, name, "title"),
    place.roomy && rows.map((row, i) => svg("text", { x: place.x, y: place.y + (2.1 + 1.05 * i) * unit, class: "role", ...squeezed(row) }, shorten(row, 20))));
}

/** @param {State} state @param {RingLayout} ring @param {number} index */
function timerArc({ run, at, time }, ring, index) {
  const { at: then = 0, timer = 0 } = valueAt(run.lanes[index].outlook, at) ?? {};
  const left = standingAt(run.lanes[index], at).frozen ? timer : timer - Math.max(0, time - then);
  if (left <= 0) return null;
  const [place, angle] = [ring.places[index], 2 * Math.PI * Math.min(left / LONGEST_TIMEOUT, 0.999)];
  const r = place.r + 0.3 * ring.unit;
  const [start, end] = [point(place, -Math.PI / 2, r), point(place, angle - Math.PI / 2, r)];
  return svg("path", { d: `M${start.x} ${start.y}A${r} ${r} 0 ${Number(angle > Math.PI)} 1 ${end.x} ${end.y}`, class: "timer" });
}
