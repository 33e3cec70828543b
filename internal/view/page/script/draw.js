// Drawing the whole page from the state.

/** @import { State } from "./state.js" */
import { $, classes, element, html } from "./base/dom.js";
import { linkTo } from "./control/address.js";
import { drawDiagram } from "./diagram/diagram.js";
import { drawMarks } from "./diagram/legend.js";
import { hall } from "./given.js";
import { drawClients, drawEvents, drawFlying, drawPrints } from "./panels/events.js";
import { drawFailure, drawVerdict, furnishFailure } from "./panels/failure.js";
import { drawHistory } from "./panels/history.js";
import { drawServers } from "./panels/servers.js";
import { drawShards } from "./panels/shards.js";
import { drawStory } from "./panels/story.js";
import { drawEditor } from "./playground/editor.js";
import { drawRing } from "./ring/ring.js";
import { LEVELS, seconds } from "./run.js";

// MARKS has the key that jumps to each kind of moment.
export const MARKS = /** @type {const} */ ({ e: "election", f: "fault", a: "apply", v: "violation" });

/** @param {State} state */
export function draw(state) {
  const { run, at, filter } = state;
  const picture = state.showsRing ? drawRing : drawDiagram;
  const parts = [drawFailure, drawStory, drawShards, picture, drawServers, drawPrints, drawEvents, drawFlying, drawClients, drawHistory];
  for (const part of hall ? [drawVerdict, ...parts, drawMarks, drawEditor] : parts) part(state);
  element("scrubber", HTMLInputElement).valueAsNumber = at;
  $("scrubber").ariaValueText = run.moments[at].text;
  element("level", HTMLSelectElement).value = LEVELS[filter.level];
  element("node", HTMLSelectElement).selectedIndex = filter.lane + 1;
  $("alone").ariaPressed = String(filter.prints);
  drawPlace(state);
  $("place").setAttribute("href", linkTo(state));
}

/** @param {State} state */
export function drawPlace({ run, at, time }) {
  const event = !hall && `event ${at + 1}/${run.moments.length} ·`;
  $("place").textContent = classes(`step ${run.stepAt(at) + 1}/${run.steps.length} ·`, event, seconds(time));
}

// furnish draws what stays the same all through a run.
/** @param {State} state */
export function furnish(state) {
  const { run } = state;
  const hasChecks = Boolean(run.goals) || run.steps.some((step) => step.questions);
  $("checks").hidden = !hasChecks;
  $("story").classList.toggle("bare", !hall && !run.steps.some((step) => step.prose));
  $("story").classList.toggle("short", hall && !hasChecks && run.steps.every((step) => step.prose.length < 200));
  $("history-panel").hidden = !run.operations.length;
  $("prints-panel").hidden = !run.printed.length;
  element("scrubber", HTMLInputElement).max = String(run.lastMoment);
  $("node").replaceChildren($("node").children[0], ...run.lanes.map((lane) => html("option", { value: lane.name }, lane.name)));
  $("state-key").textContent = run.opaque
    ? "the latest applies, as index: command · changes are underlined"
    : `term and command, dashed until committed${run.inferred ? "" : " · ● match · ▲ next"}`;
  if (run.inferred) $("state-key").prepend("as read from your structs · ");
  for (const [key, mark] of Object.entries(MARKS)) {
    document.querySelector(`[data-key="${key}"]`)?.toggleAttribute("disabled", !run.moments.some((moment) => moment.mark === mark));
  }
  furnishFailure(run);
  if (!hall) drawMarks(state);
}
