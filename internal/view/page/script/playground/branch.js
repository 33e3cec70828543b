// The reader's own run: each action edits the script, and the engine plays that from the top.

/** @import { Played, Playground, Question } from "../types.js" */
import { $ } from "../base/dom.js";
import { followLink } from "../control/address.js";
import { goToStep, standAt } from "../control/moves.js";
import { pause, showStep } from "../control/playback.js";
import { stopAsking } from "../control/quiz.js";
import { say } from "../control/status.js";
import { Camera } from "../diagram/layout.js";
import { furnish } from "../draw.js";
import { hall, playground } from "../given.js";
import { Film } from "../ring/film.js";
import { NONE, Run } from "../run.js";
import { state } from "../state.js";
import { setEditorText, showEditor } from "./editor.js";
import { askEngine, inTurn } from "./engine.js";
import { remember } from "./history.js";
import { showFailure } from "./own.js";
import { putTextInAddress } from "./share.js";
import { goOnLive } from "./time.js";

export const isBranched = () => state.branch.script !== playground?.script;

// isGoalMet is true where the reader knows that a challenge's goal is met. The engine judges it at the end of a run.
export function isGoalMet() {
  const { run, at, time, branch } = state;
  return Boolean(run.goals?.every((goal) => goal.met)) && (at === run.lastMoment || time >= branch.metSince);
}

export function furnishBranch() {
  $("digest").textContent = state.run.digest;
  $("design").textContent = state.run.design.map((line) => line.replace(/^with /, "")).join(", ");
  $("branched").hidden = !isBranched();
}

// adopt makes the engine's answer the run on show, and calls go to put the reader somewhere in it.
/** @param {Played} played @param {() => void} go */
export async function adopt({ script, run: timeline }, go, metSince = Infinity) {
  const [before, run] = [state.run, new Run(timeline, hall)];
  state.playback.cancel();
  stopAsking();
  state.quiz.guesses.clear();
  if (state.filter.lane >= run.lanes.length) state.filter.lane = NONE;
  Object.assign(state.branch, { script, metSince });
  Object.assign(state, { run, film: new Film(run), camera: new Camera(run, state.filter), at: 0, since: NONE, time: 0 });
  furnish(state);
  furnishBranch();
  go();
  showFailure(before);
  await putTextInAddress();
}

// change asks for an edit of the script from where the reader stands, and reports whether it was made.
// Of several questions, it takes the first that the engine does not refuse.
/** @param {Question[]} questions @param {(played: Played) => void} go */
export async function change(questions, go, undoable = true) {
  const { editor: { fault, text }, branch: { script, metSince }, at, time } = state;
  if (fault) {
    showEditor(true);
    return refuse(`First correct the script, or press Undo. Line ${fault.errorLine || 1}: ${fault.error}`);
  }
  if (document.body.dataset.loaded !== "yes" && playground?.engine) say("The engine is loading…");
  const stillMetSince = isGoalMet() ? Math.min(metSince, time) : Infinity;
  let refusal = "";
  for (const question of questions) {
    const answer = await askEngine({ script, place: { moment: at, time }, ...question });
    if (state.editor.text !== text) return false; // the reader has typed since
    if ("error" in answer) {
      refusal ||= answer.error;
      continue;
    }
    say(answer.notice ?? "");
    if (undoable && answer.script !== script) remember();
    setEditorText(answer.script);
    await adopt(answer, () => go(answer), stillMetSince);
    return true;
  }
  return refuse(refusal);
}

/** @param {string} why */
function refuse(why) {
  say(why, true);
  pause();
  return false;
}

// act plays a line from where the reader stands. One who has paused amid a step stays at that instant, and so
// can do several things at once. A client's request is played out even then, since its answer is the point.
/** @param {string} line */
export function act(line, mode = state.playback.mode) {
  pause();
  return inTurn(() => {
    const [step, amid] = [state.run.stepAt(state.at), !state.run.endsStep(state) && !mode];
    return change([{ line }], ({ switched }) => {
      if (switched) return goToStep(step);
      const { run } = state;
      const last = run.steps.length - 1;
      const { first, kind } = run.steps[last];
      const [time, instant] = [run.moments[first].at, run.momentAt(run.moments[first].at)];
      const isRequest = run.messages.some((m) => m.sent > first && m.sent <= instant && !m.copy && !run.lanes[m.from].server);
      if (amid && kind !== "wait" && !isRequest) {
        standAt(instant, first - 1, time);
        if (!run.endsStep(state)) say("Time is still paused. Press Step to go on.");
      } else {
        Object.assign(state, { at: instant, time }); // which showStep draws
        showStep(last, mode === "live" ? mode : "step");
      }
    });
  });
}

// prepare plays the first of some lines that can happen, and shows its result at once.
// No film runs, so the reader's next action cannot land in the middle of it.
/** @param {string[]} lines */
export function prepare(lines, mode = state.playback.mode) {
  pause();
  return inTurn(() => change(lines.map((line) => ({ line })), () => {
    goToStep(state.run.steps.length - 1);
    if (mode === "live") goOnLive();
  }));
}

/** @param {Playground} playground */
export function startOver({ script }) {
  pause();
  inTurn(async () => {
    const answer = await askEngine({ script });
    if ("error" in answer) return say(answer.error, true);
    say("");
    if (state.editor.text !== script) remember();
    setEditorText(script);
    await adopt(answer, () => followLink(new URLSearchParams(state.quiz.on ? "predict=on" : "")));
  });
}
