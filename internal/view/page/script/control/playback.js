// Playing, pausing and stepping the film.

/** @import { Mode } from "../state.js" */
import { $, element } from "../base/dom.js";
import { drawPlace } from "../draw.js";
import { hall, playground } from "../given.js";
import { isBranched } from "../playground/branch.js";
import { goOnLive, keepLive, stepPastTheEnd } from "../playground/time.js";
import { drawMotion } from "../ring/ring.js";
import { MILLISECOND } from "../run.js";
import { state } from "../state.js";
import { keepAddress } from "./address.js";
import { goToStep, standAt } from "./moves.js";
import { askAbout, submitGuesses } from "./quiz.js";
import { say } from "./status.js";

const LONGEST_STEP = { step: 5000, play: 12000, live: Infinity }; // in real milliseconds; a longer one is played faster

export const speed = () => Number(element("speed", HTMLSelectElement).value);

/** @param {Mode | null} mode */
export function setMode(mode) {
  state.playback.cancel();
  state.playback.mode = mode;
  if (!hall) return;
  $("play").textContent = mode ? "❚❚ Pause" : "▶ Play";
  document.getElementById("live")?.setAttribute("aria-pressed", String(mode === "live"));
}

export function pause() {
  if (state.playback.mode) setMode(null);
}

// nextStep is the one that the reader is in the middle of, or else the one after.
const nextStep = () => state.run.stepAt(state.at) + Number(state.run.endsStep(state));

export function stepForward() {
  if (hall) say("");
  if (submitGuesses()) return;
  if (state.playback.mode === "step") goToStep(state.run.stepAt(state.at));
  const next = nextStep();
  if (next === state.run.steps.length) {
    if (playground?.engine) stepPastTheEnd();
  } else if (!askAbout(next)) {
    showStep(next, "step");
  }
}

// showStep plays what is left of a step. One that is only stepped to is not played in the diagram, or to a reader who wants no motion.
/** @param {number} index @param {Mode} mode */
export function showStep(index, mode) {
  const { run, film } = state;
  if (mode === "step" && (!state.showsRing || matchMedia("(prefers-reduced-motion: reduce)").matches)) return goToStep(index);
  setMode(mode);
  const step = run.steps[index];
  const [start, end] = [film.starts[step.first], film.positionOf(step.last, step.until)];
  const haste = Math.max(1, (end - start) / LONGEST_STEP[mode]);
  let position = run.stepAt(state.at) === index ? film.positionOf(state.at, state.time) : start;
  let before = performance.now();
  let drawn = false;

  const frame = () => {
    const now = performance.now();
    position += Math.min(now - before, 100) * speed() * haste;
    before = now;
    const { at, time } = position >= end ? { at: step.last, time: step.until } : film.placeAt(position, step);
    const since = mode === "live" ? Math.max(step.first - 1, run.momentAt(time - 150 * MILLISECOND)) : step.first - 1;
    if (!drawn || at !== state.at || since !== state.since || position >= end) standAt(at, since, time);
    else passTime(time);
    drawn = true;
    if (position >= end) return finishStep(index, mode);
    const request = requestAnimationFrame(frame);
    state.playback.cancel = () => cancelAnimationFrame(request);
  };
  frame();
}

/** @param {number} time */
function passTime(time) {
  state.time = time;
  drawPlace(state);
  if (state.showsRing) drawMotion(state);
}

/** @type {(index: number, mode: Mode) => void} */
function finishStep(index, mode) {
  const { steps } = state.run;
  const isLast = index + 1 === steps.length;
  if (mode === "live") return isLast ? keepLive() : showStep(index + 1, mode);
  keepAddress();
  if (mode === "step" || isLast) return pause();
  const reading = steps[index].continues ? 0 : 45 * steps[index].prose.length;
  const timeout = setTimeout(() => askAbout(index + 1) || showStep(index + 1, mode), (900 + reading) / speed());
  state.playback.cancel = () => clearTimeout(timeout);
}

export function playOrPause() {
  if (submitGuesses("play")) return;
  const { run, playback } = state;
  const next = nextStep();
  if (playback.mode) {
    playback.pausedMode = playback.mode;
    pause();
  } else if (next === run.steps.length && playground?.engine && run.steps[next - 1].text) {
    goOnLive(); // the script has no closing prose, so it is open at its end
  } else if (next === run.steps.length) {
    goToStep(0);
    if (run.steps.length > 1) playOrPause();
  } else if (!askAbout(next)) {
    showStep(next, resumedMode(next));
  }
}

// resumedMode goes on as before the pause, if the reader is still where that makes sense.
/** @param {number} next @returns {Mode} */
function resumedMode(next) {
  const { run, playback: { pausedMode } } = state;
  if (pausedMode === "live" && next === run.steps.length - 1 && isBranched()) return "live";
  return pausedMode === "step" && !run.endsStep(state) ? "step" : "play";
}
