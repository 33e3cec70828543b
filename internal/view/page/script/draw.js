// Drawing the whole page from the state.

/** @import { State } from "./state.js" */
import { $, classes, element, html } from "./base/dom.js";
import { markOverflows } from "./base/overflow.js";
import { linkTo } from "./control/address.js";
import { drawDiagram } from "./diagram/diagram.js";
import { drawMarks } from "./diagram/legend.js";
import { hall } from "./given.js";
import { drawCode, furnishCode } from "./panels/code.js";
import { drawDebug } from "./panels/debug.js";
import { drawClients, drawEvents, drawFlying } from "./panels/events.js";
import { drawFailure, drawVerdict, furnishFailure } from "./panels/failure.js";
import { drawHistory } from "./panels/history.js";
import { drawPrints } from "./panels/prints.js";
import { drawServers } from "./panels/servers.js";
import { drawShards } from "./panels/shards.js";
import { drawStory, furnishStory } from "./panels/story.js";
import { drawEditor } from "./playground/editor.js";
import { drawRing } from "./ring/ring.js";
import { LEVELS, seconds } from "./run.js";

// MARKS has the key that jumps to each kind of moment.
export const MARKS = /** @type {const} */ ({ e: "election", f: "fault", a: "apply", v: "violation" });

const NODE_CHOICES = ["node", "prints-node"];

/** @param {State} state */
export function draw(state) {
  const { run, at, filter } = state;
  $("cell").hidePopover();
  const picture = state.showsRing ? drawRing : drawDiagram;
  const parts = [drawFailure, drawStory, drawShards, picture, drawServers, drawPrints, drawEvents, drawFlying, drawClients, drawHistory, drawCode, drawDebug];
  for (const part of hall ? [drawVerdict, ...parts, drawMarks, drawEditor] : parts) part(state);
  element("scrubber", HTMLInputElement).valueAsNumber = at;
  $("scrubber").ariaValueText = run.moments[at].text;
  element("level", HTMLSelectElement).value = LEVELS[filter.level];
  for (const id of NODE_CHOICES) element(id, HTMLSelectElement).selectedIndex = filter.lane + 1;
  $("alone").ariaPressed = String(filter.prints);
  drawPlace(state);
  $("place").setAttribute("href", linkTo(state));
  markOverflows();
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
  furnishStory(run);
  $("history-panel").hidden = !run.operations.length;
  $("prints-panel").hidden = !run.printed.length;
  element("scrubber", HTMLInputElement).max = String(run.lastMoment);
  for (const choice of NODE_CHOICES.map($)) choice.replaceChildren(choice.children[0], ...run.lanes.map((lane) => html("option", { value: lane.name }, lane.name)));
  $("state-key").textContent = run.opaque
    ? "the latest applies, as index: command · changes are underlined"
    : `term and command, dashed until committed${run.inferred ? "" : " · ● match · ▲ next"}`;
  if (run.inferred) $("state-key").prepend("as read from your structs · ");
  for (const [key, mark] of Object.entries(MARKS)) {
    document.querySelector(`[data-key="${key}"]`)?.toggleAttribute("disabled", !run.moments.some((moment) => moment.mark === mark));
  }
  furnishFailure(run);
  furnishCode(run);
  if (!hall) drawMarks(state);
}
