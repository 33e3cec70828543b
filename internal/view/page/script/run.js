// The run, as package timeline made it, and the questions that a view asks of it.

const NONE = -1;
const LEVELS = ["all", "folded", "outline", "evidence"]; // by timeline.Level

async function unpack(packed) {
  const bytes = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const zipped = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) zipped[i] = bytes.charCodeAt(i);
  return new Response(new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const run = await unpack($("data").textContent);
const { lanes = [], steps, moments, messages = [], failure } = run;
const { operations = [] } = run.history;
const clues = failure?.clues ?? [];
const finding = failure?.finding;
// A run that failed by surprise opens at the cause, as far as that is known, and a lesson at its start.
const opening = failure && !failure.expected ? failure.opening : null;
const printed = [...moments.keys()].filter((i) => moments[i].kind === "log");
const lastMoment = moments.length - 1;
const scripted = steps[0].line > 0;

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

const clock = (moment) => (moments[moment].at / 1e9).toFixed(3) + "s";

const route = (message) => `${message.label} ${lanes[message.from].name}→${lanes[message.to].name}`;

const fieldsAt = (moment) => messages[moments[moment].message]?.fields;

