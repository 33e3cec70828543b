// A run as a film. A message takes a millisecond and a timeout hundreds,
// so the film slows down while messages are on their way.

/** @import { Run } from "../run.js" */
/** @import { Step } from "../types.js" */
import { clamp, countWhile } from "../base/numbers.js";
import { MILLISECOND, NONE } from "../run.js";

export const USUAL_FLIGHT = 0.75 * MILLISECOND;

// Real milliseconds for each virtual one, at the usual speed.
const PACE = { idle: 5, heartbeats: 350, messages: 950 };

// pacesOf gives the pace just after each moment.
/** @param {Run} run */
function pacesOf(run) {
  const paces = run.moments.map(() => PACE.idle);
  for (const m of run.messages) {
    /** @type {(from: number, to: number) => void} */
    const slow = (from, to) => {
      for (let i = from; i <= to; i++) paces[i] = Math.max(paces[i], m.routine ? PACE.heartbeats : PACE.messages);
    };
    const ended = m.ended === NONE ? run.lastMoment : m.ended;
    const [start, end] = [run.moments[m.sent].at, run.moments[ended].at];
    if (m.held || m.lost || end - start > 2 * MILLISECOND) {
      slow(m.sent, run.momentAt(start + USUAL_FLIGHT / 2));
      if (!m.lost) slow(Math.max(m.sent, run.momentAt(end - USUAL_FLIGHT)), ended - 1);
    } else slow(m.sent, ended - 1);
  }
  return paces;
}

// Film turns places in a run into positions, which are real milliseconds from its start, and back.
export class Film {
  starts = [0]; // the position of each moment

  // Only a lesson is played as a film.
  /** @param {Run} run */
  constructor(run) {
    this.moments = run.moments;
    this.paces = run.isLesson ? pacesOf(run) : [];
    for (let i = 1; i < this.paces.length; i++) this.starts.push(this.positionOf(i - 1, run.moments[i].at));
  }

  // Only the first millisecond after a moment is slow.
  /** @param {number} moment @param {number} time */
  positionOf(moment, time) {
    const elapsed = (time - this.moments[moment].at) / MILLISECOND;
    return this.starts[moment] + Math.min(elapsed, 1) * (this.paces[moment] - PACE.idle) + elapsed * PACE.idle;
  }

  // placeAt is the inverse of positionOf, within a step.
  /** @param {number} position @param {Step} step */
  placeAt(position, step) {
    const at = clamp(countWhile(this.starts, (other) => other <= position) - 1, step.first, step.last);
    const [past, pace] = [position - this.starts[at], this.paces[at]];
    const elapsed = past <= pace ? past / pace : 1 + (past - pace) / PACE.idle;
    return { at, time: Math.min(Math.round(this.moments[at].at + Math.max(0, elapsed) * MILLISECOND), step.until) };
  }
}
