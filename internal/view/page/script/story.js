// What the page says in words, above the diagram: the script with its prose, and the failure.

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

// drawFailure keeps a lesson's failure back until the lesson has come to it.
function drawFailure({ at }) {
  if (!failure) return;
  const items = clues.map(({ moment, text }, i) => {
    const message = messages[moments[moment].message];
    return html("li", { "data-moment": moment, class: classes(moment === at && "current") },
      html("span", { class: "number" }, String(i + 1)),
      html("time", {}, clock(moment)),
      html("span", {}, text, " ", message && html("span", { class: "fields" }, `${message.label} ${shorten(message.fields, 120)}`)));
  });
  $("failure").hidden = failure.expected && at < failure.moment;
  $("failure").classList.toggle("expected", failure.expected);
  $("failure").replaceChildren(
    html("h2", { "data-moment": failure.moment }, html("b", {}, `✕ ${failure.verdict}`), " ", failure.summary),
    html("div", {}, failure.more && html("pre", { tabindex: 0 }, failure.more), html("ol", { id: "clues" }, items)));
}

