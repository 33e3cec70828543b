// The messages in the ring, each at the share of its way that the time gives.

/** @import { State } from "../state.js" */
/** @import { Message } from "../types.js" */
/** @import { RingLayout } from "./layout.js" */
import { classes, svg } from "../base/dom.js";
import { countWhile } from "../base/numbers.js";
import { arrowhead, circle, label, line, point } from "../base/shapes.js";
import { isHeld, isInNetwork, MILLISECOND, NONE } from "../run.js";
import { USUAL_FLIGHT } from "./film.js";
import { target } from "./target.js";

export const MAX_FLIGHTS = 80;
const PARKED = 0.4; // where a held message waits

const STYLE_OF_GIST = new Map([["no", "refusal"], ["yes", "vote"], ["vote?", "vote"], ["pre-vote?", "vote"]]);

/** @param {State} state @param {RingLayout} ring */
export function flights(state, ring) {
  const { run, at } = state;
  /** @type {Map<string, number>} */
  const crowd = new Map();
  const sent = run.messages.slice(0, countWhile(run.messages, (m) => m.sent <= at));
  return sent.filter((m) => isInNetwork(m, at) || isJustLost(state, m)).slice(-MAX_FLIGHTS).map((m) => flight(state, ring, m, crowd));
}

// isJustLost keeps a lost message in view: one that was dropped to the end of the step, and any other for a moment.
/** @param {State} state @param {Message} m */
function isJustLost(state, m) {
  const { run, at, time } = state;
  if (!m.lost || m.ended > at) return false;
  const ago = time - run.moments[m.ended].at;
  if (m.lost !== "dropped") return ago < USUAL_FLIGHT && !run.endsStep(state);
  return ago < (run.stepAt(m.ended) === run.stepAt(at) ? 50 * MILLISECOND : USUAL_FLIGHT);
}

/** @param {State} state @param {Message} m */
function shareOfWay({ run, time }, m) {
  const [sent, ended] = [run.moments[m.sent].at, run.moments[m.ended]?.at ?? Infinity];
  const usual = (time - sent) / USUAL_FLIGHT;
  if (m.lost && (m.lost === "dropped" || ended === sent)) return Math.min(usual, Math.max((ended - sent) / USUAL_FLIGHT, 0.5), m.held ? PARKED : 0.85);
  if (m.held) return Math.max(Math.min(usual, PARKED), 1 - (ended - time) / USUAL_FLIGHT);
  return ended === Infinity ? Math.min(usual, 0.85) : Math.min((time - sent) / (ended - sent || 1), 1);
}

// The crowd counts the messages at each spot, so that they can stand side by side.
/** @param {State} state @param {RingLayout} ring @param {Message} m @param {Map<string, number>} crowd */
function flight(state, ring, m, crowd) {
  const [{ run, at }, { unit }] = [state, ring];
  const [held, lost] = [isHeld(m, at), !isInNetwork(m, at)];
  const still = held || (lost && run.endsStep(state));
  const share = Math.max(shareOfWay(state, m), still ? PARKED : 0);
  const spot = `${m.from} ${m.to} ${Math.round(share * 4)}`;
  const others = crowd.get(spot) ?? 0;
  crowd.set(spot, others + 1);
  const aside = (0.75 + 1.45 * Math.min(others, 3)) * unit;
  const { x, y, angle } = ring.between(m.from, m.to, 0.1 + 0.8 * share, aside);

  const small = m.routine && !held && !m.copy && m.lost !== "dropped";
  const words = classes(lost && "✕", held && "held", m.copy && "copy:", m.gist || m.label);
  const [half, r] = [(0.45 + 0.27 * words.length) * unit, 0.68 * unit];
  const kind = lost ? "lost" : held ? "late" : run.isClients(m) ? "request" : STYLE_OF_GIST.get(m.gist ?? "");
  const reach = Math.min(half / Math.abs(Math.cos(angle)), r / Math.abs(Math.sin(angle)));
  const [start, end] = [ring.between(m.from, m.to, 0, aside), lost ? { x, y } : ring.between(m.from, m.to, 1, aside)];
  const pressable = !lost && target(`message ${run.messages.indexOf(m)}`, `message ${m.id}: ${run.route(m)}`);
  return svg("g", { class: classes("packet", kind, m.request !== NONE && "answer"), ...pressable },
    (held || !run.peersOf(m.from).includes(m.to)) && line(start.x, start.y, end.x, end.y, "trail"),
    circle({ x, y }, unit, "reach"),
    small ? arrowhead({ x, y }, angle, 0.55 * unit, "shape") : [
      arrowhead(point({ x, y }, angle, reach + 0.35 * unit), angle, 0.38 * unit, "solid"),
      svg("rect", { x: x - half, y: y - r, width: 2 * half, height: 2 * r, rx: r, class: "shape" }), label({ x, y: y + 0.28 * unit }, words),
    ],
    svg("title", {}, `#${m.id} ${run.route(m)}\n${m.fields}`));
}
