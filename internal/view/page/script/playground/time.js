// Letting time pass beyond the end of the script. Time that the page adds by itself takes no undo of its own.

/** @import { Mode } from "../state.js" */
import { standAt } from "../control/moves.js";
import { pause, playOrPause, setMode, showStep, speed } from "../control/playback.js";
import { stopAsking } from "../control/quiz.js";
import { say } from "../control/status.js";
import { MILLISECOND, NONE, standingAt, valueAt } from "../run.js";
import { state } from "../state.js";
import { change, isGoalMet } from "./branch.js";
import { inTurn } from "./engine.js";

const LIVE_STRETCH = 1000 * MILLISECOND; // how much time is asked for at once, at the usual speed

// timeouts lists what is left of each election timer that is running.
function timeouts() {
  const { run, at, time } = state;
  return run.lanes.flatMap((lane) => {
    const [outlook, { role, frozen }] = [valueAt(lane.outlook, at), standingAt(lane, at)];
    return outlook?.timer && role !== "down" && !frozen ? [outlook.at + outlook.timer - time] : [];
  });
}

// pass adds time to the script, and plays it. The reader may have paused, or moved, by the time that the engine answers.
/** @param {{wait: number} | {line: string}} question @param {Mode} mode @param {boolean} isAction */
function pass(question, mode, isAction) {
  setMode(mode);
  inTurn(() => {
    const { time, playback, history } = state;
    return playback.mode === mode && change([question], () => {
      const moment = state.run.momentAt(time);
      standAt(moment, moment, time);
      if (playback.mode === mode) showStep(state.run.stepAt(moment), mode);
    }, isAction || history.earlier.length === 0 || state.editor.typed);
  });
}

// goOnLive runs the timers from where the reader stands.
/** @returns {void} */
export function goOnLive(isAction = false) {
  const { run, at } = state;
  const last = run.steps.length - 1;
  stopAsking();
  if (timeouts().length && run.stepAt(at) === last && !run.endsStep(state)) showStep(last, "live");
  else pass({ wait: LIVE_STRETCH * Math.max(1, speed() / 2) }, "live", isAction);
}

// keepLive is for the end of the script. Time stops when it has just met a challenge's goal, which more time might undo.
export function keepLive() {
  if (isGoalMet() && state.branch.metSince === Infinity) pause();
  else goOnLive();
}

/** @returns {void} */
export function runTime() {
  if (state.playback.mode === "live") playOrPause();
  else goOnLive(true);
}

// stepPastTheEnd lets the messages arrive that are on their way, or else goes on until the first timer would run out.
export function stepPastTheEnd() {
  const { run } = state;
  const left = Math.min(...timeouts());
  if (run.messages.some((m) => m.ended === NONE && !m.held)) pass({ line: "wait 1ms" }, "step", false);
  else if (left < Infinity && run.steps.at(-1)?.text) pass({ wait: Math.max(1, Math.ceil(left / MILLISECOND)) * MILLISECOND }, "step", false);
  else say("This is the last step. Click a server to go on from here.");
}
