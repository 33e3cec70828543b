// The page's address, which says where the reader stands: "#line=12", or "#event=340&show=outline&node=n2".

/** @import { State } from "../state.js" */
import { element } from "../base/dom.js";
import { partsOf } from "../base/links.js";
import { clamp } from "../base/numbers.js";
import { Camera } from "../diagram/layout.js";
import { hall, playground, recorded } from "../given.js";
import { openShared } from "../playground/share.js";
import { LEVELS, NONE } from "../run.js";
import { state } from "../state.js";
import { goTo, goToStep, showRing } from "./moves.js";
import { setPredicting } from "./quiz.js";

const openingLevel = LEVELS.indexOf(recorded.opening ? "evidence" : "folded");

export const levelsOffered = [...element("level", HTMLSelectElement).options].map((option) => option.value);

/** @param {State} state */
export function linkTo({ run, at, since, filter, showsRing, quiz, branch }) {
  const index = run.stepAt(at);
  const step = run.steps[index];
  const parts = new URLSearchParams();
  if (at !== step.last || since !== step.first - 1 || (run.scripted && !step.line)) parts.set("event", String(at + 1));
  else if (run.scripted) parts.set("line", String(step.line));
  else parts.set("step", String(index + 1));
  if (hall && !showsRing) parts.set("view", "diagram");
  if (quiz.on) parts.set("predict", "on");
  if (filter.level !== openingLevel) parts.set("show", LEVELS[filter.level]);
  if (filter.lane !== NONE) parts.set("node", run.lanes[filter.lane].name);
  if (filter.prints) parts.set("only", "prints");
  if (branch.packed) parts.set("script", branch.packed);
  return `#${parts}`;
}

/** @param {URLSearchParams} parts */
export function followLink(parts) {
  const { run } = state;
  const level = levelsOffered.indexOf(parts.get("show") ?? "");
  state.filter = {
    level: level < 0 ? openingLevel : level,
    lane: run.lanes.findIndex((lane) => lane.name === parts.get("node")),
    prints: parts.get("only") === "prints" && run.printed.length > 0,
  };
  showRing(parts.get("view") !== "diagram");
  setPredicting(hall && parts.get("predict") === "on");
  state.camera = new Camera(run, state.filter);

  const [step, line, event] = ["step", "line", "event"].map((name) => Number.parseInt(parts.get(name) ?? "", 10));
  if (event) goTo(clamp(event - 1, 0, run.lastMoment));
  else if (line) goToStep(run.stepOfLine(line));
  else if (step && run.scripted) goToStep(run.stepOfLine(run.steps.flatMap((one) => one.lines ?? [])[step - 1]?.number ?? Infinity)); // it counts every line
  else if (step) goToStep(step - 1);
  else if (run.opening) goTo(run.opening.moment);
  else if (!run.scripted || run.goals) goToStep(run.steps.length - 1);
  else goToStep(0);
}

// keepAddress is for the end of a gesture, since browsers ration changes of address.
export function keepAddress() {
  const link = linkTo(state);
  if (link === state.written.address || state.branch.awaited) return;
  state.written.address = link;
  history.replaceState(null, "", link);
}

export function followAddress() {
  const parts = partsOf(location);
  followLink(parts);
  state.written.address = linkTo(state);
  if (playground && (parts.get("script") ?? "") !== state.branch.packed) openShared(parts, playground);
}
