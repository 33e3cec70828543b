// The failure's card: the verdict, the finding, and the clues.

/** @import { Attributes, Child } from "../base/dom.js" */
/** @import { Run } from "../run.js" */
/** @import { State } from "../state.js" */
/** @import { Failure, Opening } from "../types.js" */
import { $, html, marked, redraw } from "../base/dom.js";
import { shorten } from "../base/text.js";
import { playground } from "../given.js";
import { isGoalMet } from "../playground/branch.js";
import { NONE } from "../run.js";

// leadsTo makes an element one that a click or the keyboard can follow.
/** @param {number} moment */
const leadsTo = (moment) => ({ "data-moment": moment, tabindex: 0, role: "link" });

/** @param {Run} run @param {Failure} failure */
const clueItems = (run, { story }) => run.clues.map(({ moment, text }, i) => {
  const message = !story && run.messageAt(moment);
  return html("li", leadsTo(moment),
    html("span", { class: "number" }, String(i + 1)),
    html("time", {}, run.clock(moment)),
    html("span", {}, text, " ", message && html("span", { class: "fields" }, `${message.label} ${shorten(message.fields, 120)}`)));
});

/** @type {(term: string, attributes: Attributes, ...content: Child[]) => Child} */
const definition = (term, attributes, ...content) => content.some(Boolean) && [html("dt", {}, term), html("dd", attributes, content)];

// openingMessage says which of the two it is: a cause, or only what came before.
/** @param {Run} run @param {Opening} opening */
function openingMessage(run, { message: index, caused }) {
  const cause = !caused && definition("acting on", {}, run.failure?.finding?.actingOn);
  if (index === NONE) return cause;
  const message = run.messages[index];
  const attributes = { id: "cause", ...leadsTo(message.ended === NONE ? message.sent : message.ended) };
  return [cause, definition(caused ? "acting on" : "earlier", attributes, html("b", {}, run.route(message)), " ", message.fields)];
}

// compared marks the words of one state that the other lacks.
/** @type {(state: string, other: string) => Child} */
const compared = (state, other) => state && state.split(" ").map((word) => [marked(other !== "" && !other.split(" ").includes(word), word), " "]);

/** @param {Run} run @param {Failure} failure */
function findingParts(run, { finding, opening }) {
  const { headline, moment = NONE, where = [], before = "", after = "", forbids, notes = [] } = finding ?? {};
  const places = where.map((place) =>
    html("div", {}, html("b", {}, `${place.file}:${place.line}`), ` in ${place.function} `, place.source && html("code", {}, place.source)));
  return [
    headline && html("h3", moment === NONE ? {} : leadsTo(moment), headline),
    html("dl", {}, definition("where", { id: "where" }, ...places), openingMessage(run, opening),
      definition("before", {}, compared(before, after)), definition(before ? "after" : "state", {}, compared(after, before))),
    forbids && html("p", {}, `The rule: ${forbids}.`), notes.map((note) => html("p", {}, note)),
  ];
}

// furnishFailure runs once for a run, so that the keyboard's focus stays where it is.
/** @param {Run} run */
export function furnishFailure(run) {
  const { failure, opening } = run;
  if (!failure) return redraw($("failure"));
  $("failure").classList.toggle("expected", !opening);
  const seen = [run.clues.length > 0 && html("ol", { id: "clues" }, clueItems(run, failure)), failure.more && html("pre", {}, failure.more)];
  if (failure.story) seen.reverse(); // or else the story would push it out of sight
  redraw($("failure"),
    html("h2", leadsTo(failure.moment), html("b", {}, `✕ ${failure.verdict}`), " ", failure.summary),
    html("div", { class: "columns" },
      opening && html("div", { id: "finding" }, findingParts(run, failure)),
      seen.some(Boolean) && html("div", { id: "seen", class: "scrolls", tabindex: 0 }, seen)));
}

// drawFailure keeps a lesson's failure back until the lesson has come to it.
/** @param {State} state */
export function drawFailure({ run, at }) {
  $("failure").hidden = !run.failure || !run.reached(run.failure.moment, at);
  for (const item of $("failure").querySelectorAll("li, h3")) item.classList.toggle("current", item.getAttribute("data-moment") === String(at));
}

// drawVerdict puts a lesson's verdict where the whole hall sees it, once the lesson has come to it.
/** @param {State} state */
export function drawVerdict({ run, at }) {
  const { failure, history, goals } = run;
  const culprit = run.operations.find((o) => o.culprit);
  const why = culprit ? `no order of the requests explains ${run.lanes[culprit.lane].name}'s ${culprit.text}` : history.summary;
  const atEnd = at === run.lastMoment;
  redraw($("alarm"),
    isGoalMet() && html("p", { class: "won" }, "✓ The goal is met."),
    failure && !failure.ofHistory && run.reached(failure.moment, at) &&
      (failure.verdict === "INCONCLUSIVE" ? html("p", { class: "unjudged" }, failure.summary) : html("p", {}, `✕ ${failure.summary}`)),
    history.rejected && run.reached(history.knownAt, at) && html("p", {}, `✕ Not linearizable: ${why}`));
  $("verdict").textContent = atEnd && !goals && !playground?.empty ? run.verdict : "";
  $("verdict").classList.toggle("failed", Boolean(failure));
}
