// The messages in the ring, each at the share of its way that the time gives.

const USUAL_FLIGHT = 0.75e6;
const PARKED = 0.4; // where a held message waits
const MAX_FLIGHTS = 80;

const isHeld = (m, at) => m.held > 0 && m.held <= at && (m.ended === NONE || m.ended > at);

const isInNetwork = (m, at) => m.sent <= at && (m.ended === NONE || m.ended > at);

// isMourned keeps a lost message in view: one that was dropped to the end of the step, and any other for a moment.
function isMourned(m, { at, time }) {
  if (!m.lost || m.ended > at) return false;
  return time - moments[m.ended].at < (m.lost === "dropped" && stepAt(m.ended) === stepAt(at) ? 50e6 : USUAL_FLIGHT) && (m.lost === "dropped" || !atEndOfStep());
}

function shareOfWay(m, { time }) {
  const [sent, ended] = [moments[m.sent].at, moments[m.ended]?.at ?? Infinity];
  const usual = (time - sent) / USUAL_FLIGHT;
  if (m.lost && (m.lost === "dropped" || ended === sent)) return Math.min(usual, Math.max((ended - sent) / USUAL_FLIGHT, 0.5), m.held ? PARKED : 0.85);
  if (m.held) return Math.max(Math.min(usual, PARKED), 1 - (ended - time) / USUAL_FLIGHT);
  return ended === Infinity ? Math.min(usual, 0.85) : Math.min((time - sent) / (ended - sent || 1), 1);
}

function flight(m, view, crowd) {
  const [held, lost] = [isHeld(m, view.at), !isInNetwork(m, view.at)];
  const still = held || (lost && atEndOfStep());
  const share = Math.max(shareOfWay(m, view), still ? PARKED : 0);
  const spot = `${m.from} ${m.to} ${Math.round(share * 4)}`;
  crowd.set(spot, (crowd.get(spot) ?? -1) + 1);
  const aside = (0.75 + 1.45 * Math.min(crowd.get(spot), 3)) * ring.unit;
  const { x, y, angle } = between(m.from, m.to, 0.1 + 0.8 * share, aside);

  const small = m.routine && !held && !m.copy && m.lost !== "dropped";
  const words = classes(lost && "✕", held && "held", m.copy && "copy:", m.gist || m.label);
  const [half, r] = [(0.45 + 0.245 * words.length) * ring.unit, 0.68 * ring.unit];
  const kind = lost ? "lost" : held ? "late" : !lanes[m.from].server || !lanes[m.to].server ? "request" : m.gist === "no" ? "refusal" : /vote|yes/.test(m.gist) ? "vote" : "";
  const reach = Math.min(half / Math.abs(Math.cos(angle)), r / Math.abs(Math.sin(angle)));
  const [start, end] = [between(m.from, m.to, 0, aside), between(m.from, m.to, 1, aside)];
  const trail = (held || !lanes[m.from].server || !lanes[m.to].server || groupOf(m.from) !== groupOf(m.to)) && line(start.x, start.y, lost ? x : end.x, lost ? y : end.y, "trail");
  return svg("g", { class: classes("packet", kind, m.request !== NONE && "answer"), ...(!lost && target(`message ${messages.indexOf(m)}`, `message ${m.id}: ${route(m)}`)) },
    trail, circle({ x, y }, ring.unit, "reach"),
    small ? arrowhead({ x, y }, angle, 0.55 * ring.unit, "shape") : [
      arrowhead(point({ x, y }, angle, reach + 0.35 * ring.unit), angle, 0.38 * ring.unit, "solid"),
      svg("rect", { x: x - half, y: y - r, width: 2 * half, height: 2 * r, rx: r, class: "shape" }), label({ x, y: y + 0.28 * ring.unit }, words),
    ],
    svg("title", {}, `#${m.id} ${route(m)}\n${m.fields}`));
}

function ringMessages(view) {
  const crowd = new Map();
  const sent = messages.slice(0, countWhile(messages, (m) => m.sent <= view.at));
  return sent.filter((m) => isInNetwork(m, view.at) || isMourned(m, view)).slice(-MAX_FLIGHTS).map((m) => flight(m, view, crowd));
}

