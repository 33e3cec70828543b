// The run, as package timeline made it, and the questions that a view asks of it.

const NONE = -1;
const LEVELS = ["all", "folded", "outline", "evidence"]; // by timeline.Level

function fromBase64(packed) {
  const text = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

const unzipped = (packed, format) => new Blob([fromBase64(packed)]).stream().pipeThrough(new DecompressionStream(format));

const recorded = await new Response(unzipped($("data").textContent, "gzip")).json();
// A lesson is laid out for a lecture hall, and a failure for finding its cause.
const hall = document.body.classList.contains("hall");
const scripted = recorded.steps[0].line > 0;

// The playground replaces the run, and all of these with it.
let run, lanes, steps, moments, messages, failure, operations, clues, finding, opening, printed, lastMoment, shortNames;

function setRun(next) {
  run = next;
  ({ lanes = [], steps, moments, messages = [], failure } = run);
  ({ operations = [] } = run.history);
  clues = failure?.clues ?? [];
  finding = failure?.finding;
  // A run that failed by surprise opens at the cause, as far as that is known, and a lesson at its start.
  opening = failure && !hall && !failure.expected ? failure.opening : null;
  printed = [...moments.keys()].filter((i) => moments[i].kind === "log");
  lastMoment = moments.length - 1;
  shortNames = shortenApart(lanes.map((lane) => lane.name), 9);
}

setRun(recorded);

// countWhile returns how many items at the start of a sorted list pass the test.
function countWhile(list, test) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(list[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

const valueAt = (track = [], moment) => track[countWhile(track, (change) => change.from <= moment) - 1]?.value;

// spansOf lists the values that a track takes between two moments.
function spansOf(track = [], first, last) {
  const spans = [];
  const start = Math.max(0, countWhile(track, (change) => change.from <= first) - 1);
  for (let i = start; i < track.length && track[i].from <= last; i++) {
    spans.push({ ...track[i], to: track[i + 1]?.from ?? NONE });
  }
  return spans;
}

const stepAt = (moment) => countWhile(steps, (step) => step.last < moment);

// timeAt is the time of a moment, or the end of its step if it is the last.
const timeAt = (moment) => (steps[stepAt(moment)].last === moment ? steps[stepAt(moment)].until : moments[moment].at);

const momentAt = (time) => Math.max(0, countWhile(moments, (moment) => moment.at <= time) - 1);

const standingAt = (lane, moment) => ({ role: "", term: 0, ...valueAt(lane.standing, moment) });

// progressAt is what the leader of the latest term knows of a lane, if anything.
function progressAt(lane, moment) {
  const leaders = lanes.filter((other) => valueAt(other.outlook, moment)?.followers?.some((follower) => lanes[follower.lane] === lane));
  const [leader] = leaders.sort((a, b) => standingAt(b, moment).term - standingAt(a, moment).term);
  if (standingAt(lane, moment).role === "leader") return undefined;
  return valueAt(leader?.outlook, moment)?.followers?.find((follower) => lanes[follower.lane] === lane);
}

// groupOf gives "n" for the lane of n2, and "g1" for that of g1-2.
const groupOf = (index) => lanes[index].name.replace(/-?\d+$/, "");

// serverGroups lists the lanes of each Raft group.
function serverGroups() {
  const servers = [...lanes.keys()].filter((i) => lanes[i].server);
  return [...new Set(servers.map(groupOf))].map((group) => servers.filter((i) => groupOf(i) === group));
}

// reached is false of what a lesson has yet to come to, and so keeps back.
const reached = (moment, at) => !hall || moment <= at;

function shows(filter, index) {
  const { kind, level, lane, message } = moments[index];
  if (filter.prints ? kind !== "log" : level < filter.level) return false;
  if (filter.lane === NONE || lane === NONE) return true;
  return message === NONE ? lane === filter.lane : [messages[message].from, messages[message].to].includes(filter.lane);
}

// seek returns the nearest shown moment in a direction, with the mark if one is given.
function seek(filter, from, direction, mark) {
  for (let i = from + direction; i >= 0 && i <= lastMoment; i += direction) {
    if ((!mark || moments[i].mark === mark) && shows(filter, i)) return i;
  }
  return NONE;
}

// underway lists the shown messages that are on their way at some time between two moments.
const underway = (filter, first, last) =>
  messages.filter((m) => m.sent <= last && (m.ended === NONE || m.ended > first) && shows(filter, m.sent));

const seconds = (time) => (time / 1e9).toFixed(3) + "s";

const clock = (moment) => seconds(moments[moment].at);

const route = (message) => `${message.label} ${lanes[message.from].name}→${lanes[message.to].name}`;

const fieldsAt = (moment) => messages[moments[moment].message]?.fields;

