// The clients' operations: in an order that explains them, or the few that no order can.

const MAX_OPERATIONS = 16;

const counterexample = operations.filter((o) => o.inCounterexample);
const listed = counterexample.length ? counterexample : operations.toSorted((a, b) => (a.order || Infinity) - (b.order || Infinity) || a.call - b.call);

function historyHeading(shown) {
  const { verdict, summary } = run.history;
  const which = counterexample.length ? "No order of these operations gives these answers." : "";
  const part = shown < listed.length ? `Showing ${shown} of ${listed.length}.` : "";
  const sign = { linearizable: "✓", inconclusive: "?" }[verdict] ?? "✕";
  return html("p", {}, html("b", {}, `${sign} ${verdict}: `), `${summary}. `, html("span", { class: "faint" }, classes(which, part)));
}

// drawHistory spaces calls and returns evenly, since only their order has meaning.
function drawHistory({ at }) {
  if (!listed.length) return;
  const reached = listed.findLastIndex((o) => o.order > 0 || counterexample.length ? o.call <= at : false);
  const start = clamp(reached + 4 - MAX_OPERATIONS, 0, listed.length - MAX_OPERATIONS);
  const shown = listed.slice(start, start + MAX_OPERATIONS);
  const stamps = shown.flatMap((o) => (o.return === NONE ? [o.call] : [o.call, o.return])).sort((a, b) => a - b);
  const percent = (moment) => (moment === NONE ? 100 : (100 * stamps.indexOf(moment)) / stamps.length);

  const row = (o) => {
    const extent = `margin-left: ${percent(o.call)}%; width: ${percent(o.return) - percent(o.call)}%`;
    return html("tr", { "data-moment": o.return === NONE ? o.call : o.return, class: classes(o.culprit && "culprit", o.call > at && "future") },
      html("td", {}, o.culprit ? "✕" : String(o.order || "–")),
      html("td", {}, shorten(lanes[o.lane]?.name ?? "", 12)),
      html("td", {}, o.text, o.culprit && " (impossible)"),
      html("td", {}, html("div", { class: classes("span", o.return === NONE && "unknown"), style: extent })));
  };
  const heads = ["Order", "Client", "Operation", "Call to return"].map((head) => html("th", {}, head));
  $("history").replaceChildren(historyHeading(shown.length), html("table", {}, html("tr", {}, heads), shown.map(row)));
}

