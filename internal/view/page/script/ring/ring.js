// The servers in a ring, with the clients beside it. Whatever has a colour also has a shape or a word.

/** @import { State } from "../state.js" */
import { $, classes, element, html, redraw, svg } from "../base/dom.js";
import { arrowhead, circle, cross, label, line, point, termClass } from "../base/shapes.js";
import { shorten } from "../base/text.js";
import { LOOKS, MILLISECOND, NONE, spansOf, standingAt, valueAt } from "../run.js";
import { flights } from "./flights.js";
import { RingLayout } from "./layout.js";
import { target } from "./target.js";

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
  redraw(element("ring-nodes", SVGElement), links, present.map((i) => (run.lanes[i].server ? server : client)(state, ring, i)));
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

// ballots shows a candidate's votes: its own, and those that have reached it since it stood.
/** @param {State} state @param {RingLayout} ring @param {number} index */
function ballots({ run, at }, ring, index) {
  const { moments, messages } = run;
  const [{ from: stood }] = spansOf(run.lanes[index].standing, at, at);
  const votes = messages.filter((m) => m.to === index && m.gist === "yes" && !m.lost && m.ended !== NONE && m.ended <= at);
  const granted = votes.filter((m) => m.request !== NONE && moments[messages[m.request].sent].at >= moments[stood].at).map((m) => m.from);
  const [place, voters] = [ring.places[index], run.peersOf(index)];
  const size = place.r / Math.max(voters.length + 5, 10);
  return voters.map((voter, i) => {
    const centre = { x: place.x + (i - (voters.length - 1) / 2) * 2.3 * size, y: place.y + 0.66 * place.r };
    return circle(centre, size * 0.85, classes("ballot", (voter === index || granted.includes(voter)) && "granted"));
  });
}

/** @param {State} state @param {RingLayout} ring @param {number} index */
function server(state, ring, index) {
  const [lane, name, place, { unit }] = [state.run.lanes[index], state.run.shortNames[index], ring.places[index], ring];
  const { role, term, votedFor, frozen } = standingAt(lane, state.at);
  const look = LOOKS.get(role) ?? "follower";
  const words = frozen ? `frozen ${role}` : look === "follower" && votedFor ? `voted ${votedFor}` : role;
  /** @param {number} share */
  const size = (share) => ({ style: `font-size: ${share * place.r}px` });
  return svg("g", { class: classes("node", look, frozen && "frozen", termClass(term)), ...target(`node ${index}`, `${lane.name}, ${role}, term ${term}`) },
    circle(place, place.r + 0.5 * unit, "halo"), circle(place, place.r, "body"),
    svg("text", { x: place.x, y: place.y - 0.02 * place.r, class: "title", ...size(Math.min(0.6, 2.2 / name.length)) }, name),
    svg("text", { x: place.x, y: place.y + Math.max(0.42 * place.r, 0.68 * unit), ...size(Math.max(0.34, (0.7 * unit) / place.r)) },
      look === "down" ? "✕" : `${place.r > 1.35 * unit ? "term " : ""}${term}`),
    look === "candidate" && ballots(state, ring, index),
    place.roomy && label({ x: place.x, y: place.above ? place.y - place.r - 0.7 * unit : place.y + place.r + 1.4 * unit }, words, "role"));
}

/** @param {State} state @param {RingLayout} ring @param {number} index */
function client({ run, at }, { unit, places, clientsWidth: width }, index) {
  const [lane, name, place] = [run.lanes[index], run.shortNames[index], places[index]];
  const down = standingAt(lane, at).role === "down";
  const news = down ? "down" : (valueAt(lane.news, at) ?? "");
  const [verb, ...rest] = news.split(" ");
  const rows = news.length * 0.5 * unit > width ? [verb, rest.join(" ")] : [news];
  const half = Math.min(width / 2 - 2, Math.max(2, 0.5 + 0.33 * name.length) * unit);
  /** @param {string} text */
  const squeezed = (text) => text.length * 0.56 * unit > width && { textLength: width - 2, lengthAdjust: "spacingAndGlyphs" };
  return svg("g", { class: classes("node", "client", down && "down"), ...target(`node ${index}`, `client ${lane.name}`) },
    svg("rect", { x: place.x - half, y: place.y - unit, width: 2 * half, height: 2 * unit, rx: 0.5 * unit, class: "body" }),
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
