// What the page says in words: the script, its prose, and what it expects.

function drawStory({ at }) {
  const current = quiz.asking ?? stepAt(at);
  const lines = [-2, -1, 0, 1, 2].map((offset) => {
    const step = steps[current + offset];
    if (!step) return html("li");
    const secret = quiz.on && offset > 0 && /^expect /i.test(step.text);
    const text = `${String(step.line || current + offset + 1).padStart(3)}  ${secret ? "expect ?" : step.text || "(the end)"}`;
    return html("li", { "data-step": current + offset, class: classes(offset === 0 && "current") }, text);
  });
  $("script").replaceChildren(...lines);
  drawProse(stepAt(at));
  $("checks").replaceChildren(...(run.goals ? goalItems() : checkItems(stepAt(at), at)));
}

const LIST_ITEM = /^(?:[-*•]|\d+[.)]) /;

let drawnProse = null;

// drawProse leaves a passage as it is, scrolled or not, for as long as the steps continue it.
function drawProse(index) {
  const prose = keepsProseBack(index) ? "" : steps[index].prose;
  const remark = prose !== steps[index].prose ? "The text comes once you have predicted." : prose && index > 0 && isRedesigned() && !prose.startsWith("What if") && "Of the lesson's own design:";
  if (drawnProse !== prose + remark) {
    drawnProse = prose + remark;
    const paragraphs = prose.split(/\n+/).map((text, i) =>
      html("p", { class: classes(LIST_ITEM.test(text) && "item") }, i === 0 && remark && html("i", { class: "faint" }, remark, " "), text));
    $("prose").replaceChildren(...paragraphs);
    $("prose").scrollTop = 0;
  }
  markLongProse();
}

function markLongProse() {
  const { scrollTop, clientHeight, scrollHeight } = $("prose");
  $("more").hidden = scrollTop + clientHeight > scrollHeight - 4;
}

function checkItems(index, at) {
  const { lines = [], questions = [], last, text } = steps[index];
  const guesses = quiz.guesses.get(index);
  if (guesses && at === last) return guessItems(questions, guesses);
  return lines.filter((line) => line.first <= at).flatMap((line) => {
    if (!line.expected) return line.text === text || /^version /i.test(line.text) ? [] : [html("li", { class: "faint" }, line.text)];
    const { held, answer } = line.expected;
    return [checkItem(held, line.text.replace(/^\S+ /, ""), !held && `: got ${answer}`)];
  });
}

const checkItem = (held, ...words) => html("li", { class: held ? "held" : "false" }, html("b", {}, held ? "✓ " : "✕ "), words);

const goalItems = () => [
  html("li", { class: "faint" }, "The goal, at the end of the script:"),
  ...run.goals.map(({ text, met, obstacle }) => (met ? checkItem(true, text) : html("li", { title: obstacle }, "○ ", text))),
];

