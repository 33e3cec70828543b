// The clients' operations: in an order that explains them, or the few that no order can.

const MAX_OPERATIONS = 16;

// isJudged is false until a lesson has come to the last answer that the verdict rests on.
function isJudged(at) {
  const needed = operations.filter((o) => o.inCounterexample).map((o) => Math.max(o.call, o.return));
  return reached(needed.length ? Math.max(...needed) : steps.at(-1).first, at);
}

// soFar gives the operations as their clients know them at a moment.
const soFar = (at) =>
  operations.filter((o) => o.call <= at).map(({ lane, call, text, return: ended }) =>
    ended !== NONE && ended <= at ? { lane, call, text, return: ended } : { lane, call, text: text.replace(/ → .*$/, ""), return: NONE });

function historyHeading(shown, listed, counterexample) {
  const { verdict, summary } = run.history;
  const which = counterexample.length ? "No order of these operations gives these answers." : "";
  const part = shown < listed.length ? `Showing ${shown} of ${listed.length}.` : "";
  const sign = { linearizable: "✓", inconclusive: "?" }[verdict] ?? "✕";
  return html("p", {}, html("b", {}, `${sign} ${verdict}: `), `${summary}. `, html("span", { class: "faint" }, classes(which, part)));
}

// drawHistory spaces calls and returns evenly, since only their order has meaning.
function drawHistory({ at }) {
  if (!operations.length) return;
  const judged = isJudged(at);
  const counterexample = judged ? operations.filter((o) => o.inCounterexample) : [];
  const ordered = () => operations.toSorted((a, b) => (a.order || Infinity) - (b.order || Infinity) || a.call - b.call);
  const listed = counterexample.length ? counterexample : judged ? ordered() : soFar(at);
  const latest = listed.findLastIndex((o) => (o.order > 0 || counterexample.length || !judged) && o.call <= at);
  const start = clamp(latest + 4 - MAX_OPERATIONS, 0, listed.length - MAX_OPERATIONS);
  const shown = listed.slice(start, start + MAX_OPERATIONS);
  const stamps = shown.flatMap((o) => (o.return === NONE ? [o.call] : [o.call, o.return])).sort((a, b) => a - b);
  const percent = (moment) => (moment === NONE ? 100 : (100 * stamps.indexOf(moment)) / stamps.length);

  const row = (o) => {
    const extent = `margin-left: ${percent(o.call)}%; width: ${percent(o.return) - percent(o.call)}%`;
    return html("tr", { "data-moment": o.return === NONE ? o.call : o.return, class: classes(o.culprit && "culprit", o.call > at && "future") },
      html("td", {}, o.culprit ? "✕" : String(o.order || "–")),
      html("td", {}, shortNames[o.lane] ?? ""),
      html("td", {}, o.text, o.culprit && " (impossible)"),
      html("td", {}, html("div", { class: classes("span", o.return === NONE && "unknown"), style: extent })));
  };
  const heads = ["Order", "Client", "Operation", "Call to return"].map((head) => html("th", {}, head));
  const heading = judged ? historyHeading(shown.length, listed, counterexample) : html("p", { class: "faint" }, "The requests so far. The verdict comes later.");
  $("history").replaceChildren(heading, html("table", {}, html("tr", {}, heads), shown.map(row)));
}

