// The failure's card: the verdict, the finding, and the clues.

// leadsTo makes an element one that a click or the keyboard can follow.
const leadsTo = (moment) => ({ "data-moment": moment, tabindex: 0, role: "link" });

function clueItem({ moment, text }, i) {
  const message = !failure.story && messages[moments[moment].message];
  return html("li", leadsTo(moment),
    html("span", { class: "number" }, String(i + 1)),
    html("time", {}, clock(moment)),
    html("span", {}, text, " ", message && html("span", { class: "fields" }, `${message.label} ${shorten(message.fields, 120)}`)));
}

const definition = (term, attributes, ...content) => (content.some(Boolean) ? [html("dt", {}, term), html("dd", attributes, content)] : []);

// openingMessage says which of the two it is: a cause, or only what came before.
function openingMessage() {
  const message = messages[opening?.message];
  const cause = opening?.caused ? [] : definition("acting on", {}, finding?.actingOn);
  if (!message) return cause;
  const term = opening.caused ? "acting on" : "earlier";
  const moment = message.ended === NONE ? message.sent : message.ended;
  return [cause, definition(term, { id: "cause", ...leadsTo(moment) }, html("b", {}, route(message)), " ", message.fields)].flat();
}

// compared marks the words of one state that the other lacks.
function compared(state, other) {
  const others = other.split(" ");
  return state ? state.split(" ").flatMap((word) => [marked(other && !others.includes(word), word), " "]) : [];
}

function findingParts() {
  const { headline, moment = NONE, where = [], before = "", after = "", forbids, notes = [] } = finding ?? {};
  const places = where.map((place) =>
    html("div", {}, html("b", {}, `${place.file}:${place.line}`), ` in ${place.function} `, place.source && html("code", {}, place.source)));
  return [
    headline && html("h3", moment === NONE ? {} : leadsTo(moment), headline),
    html("dl", {}, definition("where", { id: "where" }, ...places), openingMessage(),
      definition("before", {}, ...compared(before, after)), definition(before ? "after" : "state", {}, ...compared(after, before))),
    forbids && html("p", {}, `The rule: ${forbids}.`), ...notes.map((note) => html("p", {}, note)),
  ];
}

// furnishFailure runs once for a run, so that the keyboard's focus stays where it is.
function furnishFailure() {
  $("failure").replaceChildren();
  if (!failure) return;
  $("failure").classList.toggle("expected", !opening);
  const seen = [clues.length > 0 && html("ol", { id: "clues" }, clues.map(clueItem)), failure.more && html("pre", {}, failure.more)];
  if (failure.story) seen.reverse(); // or else the story would push it out of sight
  const columns = [opening && html("div", { id: "finding" }, findingParts()), seen.some(Boolean) && html("div", { id: "seen", tabindex: 0 }, seen)];
  $("failure").append(
    html("h2", leadsTo(failure.moment), html("b", {}, `✕ ${failure.verdict}`), " ", failure.summary),
    html("div", { class: "columns" }, columns));
}

// drawFailure keeps a lesson's failure back until the lesson has come to it.
function drawFailure({ at }) {
  $("failure").hidden = !failure || !reached(failure.moment, at);
  for (const item of $("failure").querySelectorAll("li, h3")) item.classList.toggle("current", item.dataset.moment === String(at));
}

// drawVerdict puts a lesson's verdict where the whole hall sees it, once the lesson has come to it.
function drawVerdict({ at }) {
  const rejected = run.history.verdict === "not linearizable" && isJudged(at);
  const culprit = operations.find((o) => o.culprit);
  const ofHistory = failure?.summary.startsWith("Linearizability");
  const alarms = [
    failure && !ofHistory && reached(failure.moment, at) && failure.summary,
    rejected && `Not linearizable: ${culprit ? `no order of the requests explains ${lanes[culprit.lane].name}'s ${culprit.text}` : run.history.summary}`,
  ].filter(Boolean);
  const won = at === lastMoment && run.goals?.every((goal) => goal.met);
  $("alarm").replaceChildren(...[won && html("p", { class: "won" }, "✓ The goal is met."), ...alarms.map((text) => html("p", {}, `✕ ${text}`))].filter(Boolean));
  $("verdict").textContent = at === lastMoment && !run.goals && !recorded.playground?.empty ? run.verdict : "";
  $("verdict").classList.toggle("failed", Boolean(failure));
}

