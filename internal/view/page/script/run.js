// A run, as package timeline made it, and the questions that a view asks of it.

/** @import { Filter, Lane, Log, Mark, Message, Standing, Timeline, Track } from "./types.js" */
import { countWhile } from "./base/numbers.js";
import { shortenApart } from "./base/text.js";

export const NONE = -1;
export const LEVELS = ["all", "folded", "outline", "evidence"]; // by timeline.Level
export const EVIDENCE = LEVELS.indexOf("evidence");
export const MILLISECOND = 1e6;

/** @type {<T>(track: Track<T> | undefined, moment: number) => T | undefined} */
export const valueAt = (track = [], moment) => track[countWhile(track, (change) => change.from <= moment) - 1]?.value;

// spansOf lists the values that a track takes between two moments.
/** @type {<T>(track: Track<T> | undefined, first: number, last: number) => {from: number, to: number, value: T}[]} */
export const spansOf = (track = [], first, last) => {
  const spans = [];
  const start = Math.max(0, countWhile(track, (change) => change.from <= first) - 1);
  for (let i = start; i < track.length && track[i].from <= last; i++) {
    spans.push({ ...track[i], to: track[i + 1]?.from ?? NONE });
  }
  return spans;
};

/** @type {(lane: Lane, moment: number) => Standing} */
export const standingAt = (lane, moment) => valueAt(lane.standing, moment) ?? { role: "", term: 0 };

/** @type {(lane: Lane, moment: number) => Log} */
export const logAt = (lane, moment) => ({ entries: [], commit: 0, snapshot: 0, ...valueAt(lane.log, moment) });

// LOOKS has the style of each role that is drawn differently from a follower.
export const LOOKS = new Map([["leader", "leader"], ["candidate", "candidate"], ["pre-candidate", "candidate"], ["down", "down"]]);

/** @type {(m: Message, at: number) => boolean} */
export const isInNetwork = (m, at) => m.sent <= at && (m.ended === NONE || m.ended > at);

/** @type {(m: Message, at: number) => boolean} */
export const isHeld = (m, at) => m.held !== undefined && m.held <= at && isInNetwork(m, at);

/** @param {number} time */
export const seconds = (time) => (time / 1e9).toFixed(3) + "s";

export class Run {
  // A run that is told as a lesson opens at its start, and keeps back what is still to come.
  /** @param {Timeline} timeline @param {boolean} isLesson */
  constructor(timeline, isLesson) {
    const { lanes = [], steps, moments, failure } = timeline;
    this.isLesson = isLesson;
    this.name = timeline.name;
    this.verdict = timeline.verdict;
    this.digest = timeline.digest;
    this.opaque = timeline.opaque;
    this.inferred = timeline.inferred;
    this.design = timeline.design ?? [];
    this.goals = timeline.goals;
    this.network = timeline.network;
    this.shards = timeline.shards;
    this.faults = timeline.faults;
    this.code = timeline.code;
    this.history = timeline.history;
    this.operations = timeline.history.operations ?? [];
    this.messages = timeline.messages ?? [];

    this.steps = steps;
    this.scripted = steps[0].line > 0;
    this.moments = moments;
    this.lastMoment = moments.length - 1;
    this.printed = [...moments.keys()].filter((i) => moments[i].kind === "log");

    this.lanes = lanes;
    this.shortNames = shortenApart(lanes.map((lane) => lane.name), 9);
    this.servers = [...lanes.keys()].filter((i) => lanes[i].server);
    this.clients = [...lanes.keys()].filter((i) => !lanes[i].server);
    this.groupNames = [...new Set(this.servers.map((i) => lanes[i].group))];
    this.groups = this.groupNames.map((name) => this.servers.filter((i) => lanes[i].group === name));

    this.failure = failure;
    this.clues = failure?.clues ?? [];
    this.opening = failure && !isLesson && !failure.expected ? failure.opening : undefined;
  }

  /** @param {number} moment */
  stepAt(moment) {
    return countWhile(this.steps, (step) => step.last < moment);
  }

  // stepOfLine returns the step that plays a line of the script, or the latest before it.
  /** @param {number} line */
  stepOfLine(line) {
    return Math.max(0, this.steps.findLastIndex((step) => step.line > 0 && step.line <= line));
  }

  // timeAt is the time of a moment, or the end of its step if it is the last.
  /** @param {number} moment */
  timeAt(moment) {
    const step = this.steps[this.stepAt(moment)];
    return step.last === moment ? step.until : this.moments[moment].at;
  }

  /** @param {number} time */
  momentAt(time) {
    return Math.max(0, countWhile(this.moments, (moment) => moment.at <= time) - 1);
  }

  /** @param {{at: number, time: number}} place */
  endsStep({ at, time }) {
    const step = this.steps[this.stepAt(at)];
    return at === step.last && time >= step.until;
  }

  // reached is false of a moment that a lesson has yet to come to. A fault of the student's own code is not kept back.
  /** @param {number} moment @param {number} at */
  reached(moment, at) {
    return !this.isLesson || moment <= at || Boolean(this.code && this.failure?.finding);
  }

  // lanesAt leaves out the clients that the script has yet to declare.
  /** @param {number} at */
  lanesAt(at) {
    return [...this.lanes.keys()].filter((i) => this.lanes[i].first !== NONE && this.lanes[i].first <= at);
  }

  // peersOf lists the servers of a server's group, itself included. A client has none.
  /** @param {number} lane */
  peersOf(lane) {
    return this.groups.find((group) => group.includes(lane)) ?? [];
  }

  /** @param {number} from @param {number} to @param {number} at */
  isCut(from, to, at) {
    return valueAt(this.network, at)?.cuts?.some((link) => link[0] === from && link[1] === to) ?? false;
  }

  /** @param {Filter} filter @param {number} index */
  shows(filter, index) {
    const { kind, level, lane, message } = this.moments[index];
    if (filter.prints ? kind !== "log" : level < filter.level) return false;
    if (filter.lane === NONE || lane === NONE) return true;
    return message === NONE ? lane === filter.lane : [this.messages[message].from, this.messages[message].to].includes(filter.lane);
  }

  // seek returns the nearest shown moment in a direction, with the mark if one is given.
  /** @param {Filter} filter @param {number} from @param {number} direction @param {Mark} [mark] */
  seek(filter, from, direction, mark) {
    for (let i = from + direction; i >= 0 && i <= this.lastMoment; i += direction) {
      if ((!mark || this.moments[i].mark === mark) && this.shows(filter, i)) return i;
    }
    return NONE;
  }

  // underway lists the shown messages that are on their way at some time between two moments.
  /** @param {Filter} filter @param {number} first @param {number} last */
  underway(filter, first, last) {
    return this.messages.filter((m) => m.sent <= last && (m.ended === NONE || m.ended > first) && this.shows(filter, m.sent));
  }

  /** @type {(moment: number) => Message | undefined} */
  messageAt(moment) {
    return this.messages[this.moments[moment].message];
  }

  /** @param {Message} m */
  isClients(m) {
    return !this.lanes[m.from].server || !this.lanes[m.to].server;
  }

  /** @param {Message} m */
  route(m) {
    return `${m.label} ${this.lanes[m.from].name}→${this.lanes[m.to].name}`;
  }

  /** @param {number} moment */
  clock(moment) {
    return seconds(this.moments[moment].at);
  }
}
