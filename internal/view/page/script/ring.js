// The servers in a ring, with the clients beside it. Whatever has a colour also has a shape or a word.

const LONGEST_TIMEOUT = 800e6; // a full circle, so that the shortest arc is the first to run out

const ring = { places: [], unit: 0 };

const point = ({ x, y }, angle, distance) => ({ x: x + distance * Math.cos(angle), y: y + distance * Math.sin(angle) });
const label = ({ x, y }, text, style = "") => svg("text", { x, y, class: style }, text);
const circle = ({ x, y }, r, style) => svg("circle", { cx: x, cy: y, r, class: style });

const arrowhead = (centre, angle, r, style) =>
  svg("polygon", { points: [0, 2.4, -2.4].map((turn) => point(centre, angle + turn, r)).map(({ x, y }) => `${x},${y}`).join(" "), class: style });

// target makes something one that the reader can act on, if the page has an engine.
const target = (name, words, tabindex = 0) => (recorded.playground ? { "data-target": name, role: "button", tabindex, "aria-label": words } : {});

// hasAppeared is false of a client that the script has yet to declare.
const hasAppeared = (index, at) => lanes[index].server || moments.some((moment, i) => i <= at && moment.lane === index);

const presentLanes = () => [...lanes.keys()].filter((i) => hasAppeared(i, view.at));

// placeGroup puts servers in a ring that fills a box. A small one has no room for words beside them.
function placeGroup(servers, { x, y, width, height }) {
  const { unit } = ring;
  const span = Math.min(width, height);
  const roomy = span > 12.5 * unit;
  const r = clamp(span / (4.2 + 0.85 * Math.max(servers.length, 4)), (roomy ? 1.25 : 1.15) * unit, 3 * unit);
  const angles = servers.map((_, i) => -Math.PI / 2 + (2 * Math.PI * (i + (servers.length === 2 ? 0.5 : 0))) / servers.length);
  const [top, bottom] = [Math.min, Math.max].map((end) => end(...angles.map(Math.sin)));
  const ry = Math.min((height - 2 * (r + (roomy ? 1.75 : 0.6) * unit)) / Math.max(bottom - top, 1), 0.58 * (width - 2 * r));
  const rx = Math.min(width / 2 - Math.max(r + 0.8 * unit, roomy ? 3 * unit : 0), 1.6 * ry);
  const centre = { x: x + width / 2, y: y + height / 2 - (ry * (top + bottom)) / 2 };
  servers.forEach((lane, i) => {
    ring.places[lane] = { x: centre.x + rx * Math.cos(angles[i]), y: centre.y + ry * Math.sin(angles[i]), r, roomy, above: Math.sin(angles[i]) < -0.2 };
  });
}

// layOutRing gives each group a ring of its own, in the grid that leaves them largest.
function layOutRing() {
  const { width, height } = $("ring").getBoundingClientRect();
  const unit = em();
  const clients = [...lanes.keys()].filter((i) => !lanes[i].server);
  const left = clients.length ? Math.min(7.5 * unit, width / 4) : 0;
  const groups = serverGroups();
  const boxOf = (columns) => ({ columns, width: (width - left) / columns, height: height / Math.ceil(groups.length / columns) });
  const [box] = groups.map((_, i) => boxOf(i + 1)).sort((a, b) => Math.min(b.width, b.height) - Math.min(a.width, a.height));

  Object.assign(ring, { unit, places: [] });
  groups.forEach((group, i) => placeGroup(group, { ...box, x: left + (i % box.columns) * box.width, y: Math.floor(i / box.columns) * box.height }));
  const spacing = Math.min(5.5 * unit, (height - 2 * unit) / clients.length);
  clients.forEach((lane, i) => (ring.places[lane] = { x: left / 2, y: 2 * unit + i * spacing, r: 1.9 * unit, roomy: spacing > 4 * unit, width: left }));
}

// between gives the point at a share of the way from one lane's edge to another's, and so far to the right of it.
function between(from, to, share, aside = 0) {
  const [a, b] = [ring.places[from], ring.places[to]];
  const angle = Math.atan2(b.y - a.y, b.x - a.x);
  const length = Math.hypot(b.x - a.x, b.y - a.y) - a.r - b.r;
  return { ...point(point(a, angle, a.r + share * length), angle + Math.PI / 2, aside), angle };
}

const isCut = (from, to, at) => valueAt(run.network, at)?.cuts?.some((link) => link[0] === from && link[1] === to) ?? false;

function ringLink(from, to, at) {
  const [forth, back] = [isCut(from, to, at), isCut(to, from, at)];
  if (!forth && !back && !(lanes[from].server && lanes[to].server && groupOf(from) === groupOf(to))) return null;
  const [a, b] = [between(from, to, 0), between(from, to, 1)];
  const middle = forth ? between(from, to, 0.5) : between(to, from, 0.5);
  const oneWay = forth !== back && [
    cross(middle.x, middle.y, 0.3 * ring.unit, "glyph"),
    arrowhead(point(middle, middle.angle, -ring.unit), middle.angle, 0.45 * ring.unit, "solid"),
  ];
  return svg("g", { class: classes("link", (forth || back) && "cut"), ...target(`link ${from} ${to}`, `link of ${lanes[from].name} and ${lanes[to].name}`, -1) },
    line(a.x, a.y, b.x, b.y, "reach"), line(a.x, a.y, b.x, b.y, "wire"), forth && back ? cross(middle.x, middle.y, 0.3 * ring.unit, "glyph") : oneWay);
}

// ballots shows a candidate's votes: its own, and those that have reached it since it stood.
function ballots(index, at) {
  const { from: stood } = lanes[index].standing.findLast((change) => change.from <= at);
  const asked = (m) => m.request !== NONE && moments[messages[m.request].sent].at >= moments[stood].at;
  const granted = new Set(messages.filter((m) => m.to === index && m.gist === "yes" && !m.lost && m.ended !== NONE && m.ended <= at && asked(m)).map((m) => m.from));
  const place = ring.places[index];
  const voters = [...lanes.keys()].filter((i) => lanes[i].server && groupOf(i) === groupOf(index));
  const size = place.r / Math.max(voters.length + 5, 10);
  return voters.map((voter, i) =>
    circle({ x: place.x + (i - (voters.length - 1) / 2) * 2.3 * size, y: place.y + 0.66 * place.r }, size * 0.85, classes("ballot", (voter === index || granted.has(voter)) && "granted")));
}

function ringServer(index, at) {
  const [lane, place, { unit }] = [lanes[index], ring.places[index], ring];
  const { role, term, votedFor, frozen } = standingAt(lane, at);
  const look = ["leader", "down", "candidate"].find((name) => role.endsWith(name)) ?? "follower";
  const words = frozen ? `frozen ${role}` : look === "follower" && votedFor ? `voted ${votedFor}` : role;
  const size = (share) => ({ style: `font-size: ${share * place.r}px` });
  return svg("g", { class: classes("node", look, frozen && "frozen", termClass(term)), ...target(`node ${index}`, `${lane.name}, ${role}, term ${term}`) },
    circle(place, place.r + 0.5 * unit, "halo"), circle(place, place.r, "body"),
    svg("text", { x: place.x, y: place.y - 0.02 * place.r, class: "title", ...size(Math.min(0.6, 2.2 / shortNames[index].length)) }, shortNames[index]),
    svg("text", { x: place.x, y: place.y + Math.max(0.42 * place.r, 0.68 * unit), ...size(Math.max(0.34, (0.7 * unit) / place.r)) }, look === "down" ? "✕" : `${place.r > 1.35 * unit ? "term " : ""}${term}`),
    look === "candidate" && ballots(index, at),
    place.roomy && label({ x: place.x, y: place.above ? place.y - place.r - 0.7 * unit : place.y + place.r + 1.4 * unit }, words, "role"));
}

function ringClient(index, at) {
  const [lane, place, { unit }] = [lanes[index], ring.places[index], ring];
  const down = standingAt(lane, at).role === "down";
  const news = down ? "down" : (valueAt(lane.facts, at)?.at(-1) ?? "").replace(/^sends .*/, "waits").replace(/ from [ng][\d-]+(,.*)?$/, "");
  const half = Math.min(place.width / 2 - 2, Math.max(2, 0.5 + 0.33 * shortNames[index].length) * unit);
  const rows = news.length * 0.5 * unit > place.width ? [news.split(" ")[0], news.replace(/^\S+ ?/, "")] : [news];
  const fits = (text) => (text.length * 0.56 * unit > place.width ? { textLength: place.width - 2, lengthAdjust: "spacingAndGlyphs" } : {});
  return svg("g", { class: classes("node", "client", down && "down"), ...target(`node ${index}`, `client ${lane.name}`) },
    svg("rect", { x: place.x - half, y: place.y - unit, width: 2 * half, height: 2 * unit, rx: 0.5 * unit, class: "body" }),
    label({ x: place.x, y: place.y + 0.35 * unit }, shortNames[index], "title"),
    place.roomy && rows.map((row, i) => svg("text", { x: place.x, y: place.y + (2.1 + 1.05 * i) * unit, class: "role", ...fits(row) }, shorten(row, 20))));
}

function timerArc(index, { at, time }) {
  const { at: then, timer = 0 } = valueAt(lanes[index].outlook, at) ?? {};
  const left = standingAt(lanes[index], at).frozen ? timer : timer - Math.max(0, time - then);
  if (!(left > 0)) return null;
  const [place, angle] = [ring.places[index], 2 * Math.PI * Math.min(left / LONGEST_TIMEOUT, 0.999)];
  const r = place.r + 0.3 * ring.unit;
  const [start, end] = [point(place, -Math.PI / 2, r), point(place, angle - Math.PI / 2, r)];
  return svg("path", { d: `M${start.x} ${start.y}A${r} ${r} 0 ${Number(angle > Math.PI)} 1 ${end.x} ${end.y}`, class: "timer" });
}

function drawRing(view) {
  const standing = [valueAt(run.network, view.at)?.text, ...(valueAt(run.faults, view.at) ?? [])].filter(Boolean);
  const byEvent = !playback.mode && view.since === view.at - 1 && moments[view.at].kind !== "step";
  const event = byEvent ? [html("li", { class: "event" }, moments[view.at].text)] : [];
  $("in-force").replaceChildren(...event, ...standing.map((text) => html("li", {}, text)));

  layOutRing();
  const present = presentLanes();
  const links = present.flatMap((from) => present.filter((to) => to > from).map((to) => ringLink(from, to, view.at)));
  redraw($("ring-nodes"), [links, present.map((i) => (lanes[i].server ? ringServer : ringClient)(i, view.at))]);
  drawMotion(view);
}

// drawMotion draws what changes between two moments.
function drawMotion(view) {
  redraw($("ring-motion"), [[...lanes.keys()].map((i) => timerArc(i, view)), ringMessages(view)]);
}

