// The ways in which the reader moves through a run, and chooses what to see of it.

/** @import { Filter, Mark } from "../types.js" */
import { styled } from "../base/dom.js";
import { clamp } from "../base/numbers.js";
import { Camera } from "../diagram/layout.js";
import { draw } from "../draw.js";
import { hall } from "../given.js";
import { drawServers } from "../panels/servers.js";
import { EVIDENCE, NONE } from "../run.js";
import { state } from "../state.js";
import { pause } from "./playback.js";
import { stopAsking } from "./quiz.js";

/** @param {number} at @param {number} since @param {number} time */
export function standAt(at, since, time) {
  Object.assign(state, { at, since, time });
  state.camera.follow(at);
  draw(state);
}

/** @param {number} at @param {number} [since] */
export function goTo(at, since) {
  if (at === NONE) return;
  const { run } = state;
  pause();
  stopAsking();
  standAt(at, since ?? (at === run.opening?.moment ? run.opening.since : at - 1), run.timeAt(at));
}

/** @param {number} index */
export function goToStep(index) {
  const { steps } = state.run;
  const step = steps[clamp(index, 0, steps.length - 1)];
  goTo(step.last, step.first - 1);
}

// jump goes to the nearest moment with a mark. It reaches beyond the evidence if it has to.
/** @param {Mark} mark @param {number} direction */
export function jump(mark, direction) {
  const filter = { ...state.filter, prints: false, level: Math.min(state.filter.level, EVIDENCE - 1) };
  const found = state.run.seek(filter, state.at, direction, mark);
  if (found !== NONE && !state.run.shows(state.filter, found)) setFilter(filter);
  goTo(found);
}

// setFilter also lays the diagram out again.
/** @param {Partial<Filter>} change */
export function setFilter(change) {
  Object.assign(state.filter, change);
  state.camera = new Camera(state.run, state.filter);
  standAt(state.at, state.since, state.time);
}

/** @param {boolean} wanted */
export function showRing(wanted) {
  state.showsRing = hall && wanted;
  document.body.classList.toggle("ring", state.showsRing);
  document.getElementById("switch-view")?.setAttribute("aria-pressed", String(!state.showsRing));
}

export function switchView() {
  showRing(!state.showsRing);
  setFilter({});
}

/** @param {number} factor */
export function zoomBy(factor) {
  state.camera.zoomBy(factor, state.at);
  draw(state);
}

/** @param {number} index */
export function toggleFields(index) {
  const lane = state.run.lanes[index];
  if (!state.openFields.delete(lane)) state.openFields.add(lane);
  drawServers(state);
  styled(document.querySelector(`[data-fields="${index}"]`))?.focus();
}
