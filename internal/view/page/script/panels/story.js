// What the page says in words: the script, its prose, and what it expects.

/** @import { Child } from "../base/dom.js" */
/** @import { Run } from "../run.js" */
/** @import { State } from "../state.js" */
/** @import { Expectation, Goal } from "../types.js" */
import { $, classes, html, redraw } from "../base/dom.js";
import { hall, playground, recorded } from "../given.js";

const MAX_MEASURED = 50;
const LIST_ITEM = /^(?:[-*•]|\d+[.)]) /;

/** @param {State} state */
export function drawStory(state) {
  const { run, at, quiz } = state;
  const current = quiz.asking ?? run.stepAt(at);
  redraw($("script"), [-2, -1, 0, 1, 2].map((offset) => {
    const step = run.steps[current + offset];
    if (!step) return html("li");
    const secret = quiz.on && offset > 0 && step.kind === "expect";
    const text = `${String(step.line || current + offset + 1).padStart(3)}  ${secret ? "expect ?" : step.text || "(the end)"}`;
    return html("li", { "data-step": current + offset, class: classes(offset === 0 && "current") }, text);
  }));
  drawProse(state, run.stepAt(at));
  redraw($("checks"), run.goals ? goalItems(run.goals) : checkItems(state, run.stepAt(at)));
}

/** @type {(state: State, index: number) => boolean} */
export const isUnasked = ({ run, quiz }, index) => quiz.on && Boolean(run.steps[index].questions) && !quiz.guesses.has(index);

// keepsProseBack is true of a passage that would give away an answer.
/** @param {State} state @param {number} index */
function keepsProseBack(state, index) {
  const { steps } = state.run;
  if (steps[index].prose === steps[0].prose) return false;
  for (let i = index + 1; steps[i]?.continues; i++) if (isUnasked(state, i)) return true;
  return false;
}

/** @param {State} state @param {number} index */
function passageOf(state, index) {
  const { prose, whatIf } = state.run.steps[index];
  if (keepsProseBack(state, index)) return { prose: "", remark: prose && "The text comes once you have predicted." };
  const redesigned = String(state.run.design.toSorted()) !== String(recorded.design.toSorted());
  return { prose, remark: prose && index > 0 && redesigned && !whatIf && !playground?.empty ? "Of the lesson's own design:" : "" };
}

/** @param {string} prose */
const paragraphs = (prose, remark = "") => prose.split(/\n+/).map((text, i) =>
  html("p", { class: classes(LIST_ITEM.test(text) && "item") }, i === 0 && remark && html("i", { class: "faint" }, remark, " "), text));

// drawProse leaves a passage as it is, scrolled or not, for as long as the steps continue it.
/** @param {State} state @param {number} index */
function drawProse(state, index) {
  const { prose, remark } = passageOf(state, index);
  if (state.written.prose === prose + remark) return;
  state.written.prose = prose + remark;
  redraw($("prose"), paragraphs(prose, remark));
  $("prose").scrollTop = 0;
}

// furnishStory lets a story that has only prose be just as high as its longest passage.
// It lays the passages over one another, unseen, and leaves the measuring to the browser.
/** @param {Run} run */
export function furnishStory({ steps, goals }) {
  const hasChecks = Boolean(goals) || steps.some((step) => step.questions);
  const passages = [...new Set(steps.map((step) => step.prose))];
  const isShort = hall && !hasChecks && passages.length <= MAX_MEASURED;
  $("checks").hidden = !hasChecks;
  $("story").classList.toggle("bare", !hall && !passages.some(Boolean));
  $("story").classList.toggle("short", isShort);
  redraw($("measure"), isShort && passages.map((prose) => html("div", {}, paragraphs(prose))));
}

/** @type {(held: boolean, ...words: Child[]) => HTMLElement} */
const checkItem = (held, ...words) => html("li", { class: held ? "held" : "false" }, html("b", {}, held ? "✓ " : "✕ "), words);

/** @param {State} state @param {number} index */
function checkItems(state, index) {
  const { lines = [], questions = [], last, text } = state.run.steps[index];
  const guesses = state.quiz.guesses.get(index);
  if (guesses && state.at === last) return guessItems(state, questions, guesses);
  return lines.filter((line) => line.first <= state.at).map((line) => {
    if (!line.expected) return line.text !== text && line.kind !== "version" && html("li", { class: "faint" }, line.text);
    const { held, answer } = line.expected;
    return checkItem(held, line.claim ?? line.text, !held && `: got ${answer}`);
  });
}

/** @param {Goal[]} goals */
const goalItems = (goals) => [
  html("li", { class: "faint" }, "The goal, at the end of the script:"),
  goals.map(({ text, met, obstacle = "" }) => (met ? checkItem(true, text) : html("li", { title: obstacle }, "○ ", text))),
];

// isRight is as timeline.Expectation.Accepts: case, spaces and punctuation do not count.
/** @param {string} guess @param {Expectation} asked */
function isRight(guess, { answer }) {
  const [given, right] = [guess, answer].map((text) => text.toLowerCase().split(/[\s"(),]+/).filter(Boolean).join(" "));
  return given === right;
}

/** @param {State} state @param {Expectation[]} questions @param {string[]} guesses */
function guessItems({ run, quiz }, questions, guesses) {
  const marks = [...quiz.guesses].flatMap(([step, given]) => (run.steps[step].questions ?? []).flatMap((asked, i) => (given[i] ? [isRight(given[i], asked)] : [])));
  const items = questions.map((asked, i) => {
    const told = `${asked.question}: ${asked.answer}`;
    if (!guesses[i]) return html("li", {}, "· ", told);
    return isRight(guesses[i], asked) ? checkItem(true, told) : checkItem(false, told, `, not ${guesses[i]}`);
  });
  return [html("li", { class: "faint" }, `${marks.filter(Boolean).length} of ${marks.length} right so far`), items];
}
