// What the page says in words, above the diagram: the script with its prose.

function drawStory({ at }) {
  const current = stepAt(at);
  const lines = [-2, -1, 0, 1, 2].map((offset) => {
    const step = steps[current + offset];
    if (!step) return html("li");
    const text = `${String(step.line || current + offset + 1).padStart(3)}  ${step.text || "(the end)"}`;
    return html("li", { "data-step": current + offset, class: classes(offset === 0 && "current") }, text);
  });
  $("script").replaceChildren(...lines);
  $("prose").replaceChildren(...steps[current].prose.split("\n\n").map((paragraph) => html("p", {}, paragraph)));
}
