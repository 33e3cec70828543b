// The reader's own run: each action edits the script, and the engine plays that from the top.

/** @import { Played, Playground, Question } from "../types.js" */
import { $ } from "../base/dom.js";
import { followLink, keepAddress } from "../control/address.js";
import { goTo, goToStep, standAt } from "../control/moves.js";
import { pause, playOrPause, setMode, showStep, speed } from "../control/playback.js";
import { stopAsking } from "../control/quiz.js";
import { say } from "../control/status.js";
import { Camera } from "../diagram/layout.js";
import { furnish } from "../draw.js";
import { hall, playground } from "../given.js";
import { Film } from "../ring/film.js";
import { MILLISECOND, NONE, Run, valueAt } from "../run.js";
import { state } from "../state.js";
import { setEditorText } from "./editor.js";
import { askEngine, inTurn } from "./engine.js";
import { packScript } from "./share.js";

const LIVE_STRETCH = 1000 * MILLISECOND; // how much time is asked for at once, at the usual speed

export function furnishBranch() {
  $("digest").textContent = state.run.digest;
  $("design").textContent = state.run.design.map((line) => line.replace(/^with /, "")).join(", ");
  $("branched").hidden = !state.branch.packed;
}

export function remember() {
  state.branch.earlier.push({ script: state.branch.script, at: state.at, since: state.since });
}

// adopt makes the engine's answer the run on show, and calls go to put the reader somewhere in it.
/** @param {Played} played @param {() => void} go */
export async function adopt({ script, run: timeline }, go) {
  const packed = script === playground?.script ? "" : await packScript(script);
  const run = new Run(timeline, hall);
  state.playback.cancel();
  stopAsking();
  state.quiz.guesses.clear();
  if (state.filter.lane >= run.lanes.length) state.filter.lane = NONE;
  Object.assign(state.branch, { script, packed, awaited: false });
  Object.assign(state, { run, film: new Film(run), camera: new Camera(run, state.filter), at: 0, since: NONE, time: 0 });
  furnish(state);
  furnishBranch();
  go();
  keepAddress();
}

// change asks for an edit of the script, and reports whether it was made.
/** @param {Question} question @param {(played: Played) => void} go */
async function change(question, go, undoable = true) {
  const { fault } = state.editor;
  if (document.body.dataset.loaded !== "yes" && playground?.engine) say("The engine is loading…");
  const answer = fault
    ? { error: `The script in the editor has a fault: ${fault.error}. Mend it, or undo.` }
    : await askEngine({ script: state.branch.script, ...question });
  if ("error" in answer) {
    say(answer.error, true);
    pause();
    return false;
  }
  say("");
  if (undoable) remember();
  await adopt(answer, () => go(answer));
  setEditorText(answer.script);
  return true;
}

const here = () => ({ moment: state.at, time: state.time });

// act plays a line from where the reader stands. A reader who has paused amid a step stays paused at that instant.
/** @param {string} line */
export function act(line, mode = state.playback.mode) {
  pause();
  return inTurn(() => {
    const [step, amid] = [state.run.stepAt(state.at), !state.run.endsStep(state) && !mode];
    return change({ line, place: here() }, ({ switched }) => {
      if (switched) return goToStep(step);
      const { run } = state;
      const last = run.steps.length - 1;
      const { first, kind } = run.steps[last];
      standAt(run.momentAt(run.moments[first].at), first - 1, run.moments[first].at);
      if (!amid || kind === "wait") showStep(last, mode === "live" ? mode : "step");
    });
  });
}

// settleMessages lets what is still on its way at the end of a script arrive.
export function settleMessages() {
  if (playground && state.run.messages.some((m) => m.ended === NONE && !m.held)) act("wait 1ms");
}

// waitLonger adds time to the script. The reader may have paused, or moved, by the time that it has been played.
export function waitLonger() {
  inTurn(() => {
    const { run, at, time, playback } = state;
    if (playback.mode !== "live") return false;
    const extending = run.endsStep(state) && at === run.lastMoment && run.steps.at(-1)?.kind === "wait";
    return change({ place: here(), wait: LIVE_STRETCH * Math.max(1, speed() / 2) }, () => {
      const moment = state.run.momentAt(time);
      standAt(moment, moment, time);
      if (playback.mode === "live") showStep(state.run.stepAt(moment), "live");
    }, !extending);
  });
}

/** @returns {void} */
export function runTime() {
  const { run, at } = state;
  if (state.playback.mode === "live") return playOrPause();
  stopAsking();
  const timersRun = run.lanes.some((lane) => valueAt(lane.outlook, at)?.timer);
  if (timersRun && run.stepAt(at) === run.steps.length - 1 && !run.endsStep(state)) return showStep(run.steps.length - 1, "live");
  setMode("live");
  waitLonger();
}

export function undo() {
  pause();
  inTurn(async () => {
    if (state.editor.fault) return setEditorText(state.branch.script);
    const earlier = state.branch.earlier.at(-1);
    if (!earlier) return say("There is nothing to undo.");
    const answer = await askEngine({ script: earlier.script });
    if ("error" in answer) return say(answer.error, true);
    say("");
    state.branch.earlier.pop();
    await adopt(answer, () => goTo(earlier.at, earlier.since));
    setEditorText(earlier.script);
  });
}

/** @param {Playground} playground */
export function startOver({ script }) {
  pause();
  inTurn(() => {
    setEditorText(state.branch.script);
    return change({ script }, () => followLink(new URLSearchParams()));
  });
}
