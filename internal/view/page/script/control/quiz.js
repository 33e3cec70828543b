// Predict, then see: the page asks for the value of each expectation before it plays the step.

/** @import { Mode } from "../state.js" */
/** @import { Step } from "../types.js" */
import { $, blurWithin, element, html, redraw } from "../base/dom.js";
import { passOn } from "../base/links.js";
import { draw } from "../draw.js";
import { isUnasked } from "../panels/story.js";
import { showEditor } from "../playground/editor.js";
import { state } from "../state.js";
import { goTo } from "./moves.js";
import { pause, showStep } from "./playback.js";
import { say } from "./status.js";

const fields = () => /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ ([...$("questions").querySelectorAll("input, select")]);

/** @param {boolean} on */
export function setPredicting(on) {
  state.quiz.on = on;
  document.body.classList.toggle("predicting", on);
  document.getElementById("predict")?.setAttribute("aria-pressed", String(on));
  passOn("predict", on ? "on" : "");
}

export function switchPredicting() {
  const { quiz } = state;
  setPredicting(!quiz.on);
  quiz.guesses.clear();
  quiz.formFor = null;
  stopAsking();
  say(quiz.on ? "Each step now asks what it will show before it shows that." : "");
  draw(state);
}

/** @param {Step} step */
function furnishForm(step) {
  state.quiz.formFor = step;
  redraw($("questions"), step.questions?.map(({ question, choices, form = "" }) =>
    html("label", {}, `${question}?`, choices
      ? html("select", {}, ["", ...choices].map((choice) => html("option", {}, choice)))
      : html("input", { type: "text", placeholder: form, autocomplete: "off", autocapitalize: "off", spellcheck: false }))));
}

// askAbout reports whether there is anything to ask before a step.
/** @param {number} index */
export function askAbout(index) {
  const { run } = state;
  if (!isUnasked(state, index) || index === run.stepAt(state.at)) return false;
  pause();
  state.quiz.asking = index;
  if (state.quiz.formFor !== run.steps[index]) furnishForm(run.steps[index]);
  $("story").classList.add("asking");
  if (!$("story").offsetHeight) showEditor(false); // on a phone the editor takes the form's place
  draw(state);
  fields()[0].focus();
  return true;
}

export function stopAsking() {
  state.quiz.asking = null;
  blurWithin(document.getElementById("quiz"));
  $("story").classList.remove("asking");
}

// submitGuesses takes the answers and plays their step. It reports whether the page was asking.
/** @param {Mode} [mode] */
export function submitGuesses(mode = "step") {
  const index = state.quiz.asking;
  if (index === null) return false;
  state.quiz.guesses.set(index, fields().map((field) => field.value.trim()));
  stopAsking();
  showStep(index, mode);
  return true;
}

export function listenToQuiz() {
  const form = element("quiz", HTMLFormElement);
  form.onsubmit = (event) => {
    event.preventDefault();
    submitGuesses();
  };
  form.onkeydown = (event) => {
    if (event.key === "Escape") goTo(state.at, state.since);
    const place = fields().findIndex((field) => field === event.target);
    if (event.key !== "Enter" || place < 0) return;
    event.preventDefault();
    if (place + 1 < fields().length) fields()[place + 1].focus();
    else form.requestSubmit();
  };
}
