// Predict, then see: the page asks for the value of each expectation before it plays the step.

const quiz = {
  on: false,
  asking: null, // the step that the form is about
  guesses: new Map(), // by step
};

function setPredicting(on) {
  quiz.on = on;
  document.body.classList.toggle("predicting", on);
  $("predict")?.setAttribute("aria-pressed", on);
}

function switchPredicting() {
  setPredicting(!quiz.on);
  quiz.guesses.clear();
  stopAsking();
  if (quiz.on && recorded.playground) showEditor(false);
  say(quiz.on ? "Each step now asks what it will show before it shows that." : "");
  draw();
}

const isUnasked = (index) => quiz.on && Boolean(steps[index].questions) && !quiz.guesses.has(index);

// keepsProseBack is true of a passage that would give away an answer.
function keepsProseBack(index) {
  if (steps[index].prose === steps[0].prose) return false;
  for (let i = index + 1; steps[i]?.continues; i++) if (isUnasked(i)) return true;
  return false;
}

// askAbout reports whether there is anything to ask before a step.
function askAbout(index) {
  if (!isUnasked(index) || index === stepAt(view.at)) return false;
  pause();
  quiz.asking = index;
  const fields = steps[index].questions.map(({ question, choices, form = "" }) =>
    html("label", {}, `${question}?`, choices
      ? html("select", {}, ["", ...choices].map((choice) => html("option", {}, choice)))
      : html("input", { type: "text", placeholder: form, autocomplete: "off", autocapitalize: "off", spellcheck: false })));
  $("questions").replaceChildren(...fields);
  $("story").classList.add("asking");
  draw();
  $("questions").querySelector("input, select").focus();
  return true;
}

function stopAsking() {
  quiz.asking = null;
  if ($("quiz")?.contains(document.activeElement)) document.activeElement.blur();
  $("story").classList.remove("asking");
}

// isRight is as timeline.Expectation.Accepts: case, spaces and punctuation do not count.
function isRight(guess, { answer }) {
  const words = (text) => text.toLowerCase().split(/[\s"(),]+/).filter(Boolean).join(" ");
  return words(guess) === words(answer);
}

function guessItems(questions, guesses) {
  const marks = [...quiz.guesses].flatMap(([step, given]) => given.flatMap((guess, i) => (guess ? [isRight(guess, steps[step].questions[i])] : [])));
  const items = questions.map((asked, i) => {
    const told = `${asked.question}: ${asked.answer}`;
    if (!guesses[i]) return html("li", {}, "· ", told);
    return isRight(guesses[i], asked) ? checkItem(true, told) : checkItem(false, told, `, not ${guesses[i]}`);
  });
  return [html("li", { class: "faint" }, `${marks.filter(Boolean).length} of ${marks.length} right so far`), ...items];
}

function listenToQuiz() {
  const fields = () => [...$("questions").querySelectorAll("input, select")];
  $("quiz").onsubmit = (event) => {
    event.preventDefault();
    const index = quiz.asking;
    quiz.guesses.set(index, fields().map((field) => field.value.trim()));
    stopAsking();
    showStep(index, "step");
  };
  $("quiz").onkeydown = (event) => {
    if (event.key === "Escape") goTo(view.at, view.since);
    if (event.key !== "Enter" || !fields().includes(event.target)) return;
    event.preventDefault();
    const next = fields()[fields().indexOf(event.target) + 1];
    if (next) next.focus();
    else $("quiz").requestSubmit();
  };
}

