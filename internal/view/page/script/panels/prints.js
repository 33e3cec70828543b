// What the student's code printed, whatever else is hidden.

/** @import { State } from "../state.js" */
import { $, classes, html, item, redraw } from "../base/dom.js";
import { clamp, countWhile } from "../base/numbers.js";
import { NONE } from "../run.js";

// So many lines around the cursor are listed, to keep a step quick in a long run.
const MAX_LINES = 250;
const MAX_LINES_ALONE = 2000;

/** @param {State} state */
export function drawPrints({ run, at, filter }) {
  const becomesAlone = filter.prints && !document.body.classList.contains("prints-alone");
  document.body.classList.toggle("prints-alone", filter.prints);
  if (!run.printed.length) return;
  const chosen = filter.lane === NONE ? run.printed : run.printed.filter((i) => run.moments[i].lane === filter.lane);
  const past = countWhile(chosen, (i) => i <= at);
  const most = filter.prints ? MAX_LINES_ALONE : MAX_LINES;
  const start = clamp(past - most / 2, 0, Math.max(0, chosen.length - most));
  const end = Math.min(start + most, chosen.length);

  /** @param {number} i */
  const print = (i) => html("li", { "data-moment": i, ...item(i), class: classes(i > at && "future", i === chosen[past - 1] && "current") },
    html("time", {}, run.clock(i)), html("b", {}, run.lanes[run.moments[i].lane]?.name ?? "-"), html("span", {}, run.moments[i].tag));
  /** @param {number} count @param {string} side @param {number} nearest */
  const rest = (count, side, nearest) =>
    count > 0 && html("li", { "data-moment": nearest, ...item(nearest), class: "rest" }, `Go to the ${count} ${side} ${count === 1 ? "line" : "lines"}`);
  const list = $("prints");
  redraw(list, rest(start, "earlier", chosen[start - 1]), chosen.slice(start, end).map(print), rest(chosen.length - end, "later", chosen[end]));
  $("prints-key").textContent = `${past} of ${chosen.length} lines so far`;

  const current = list.querySelector(".current");
  list.scrollTop = (current instanceof HTMLElement ? current.offsetTop : 0) - 0.7 * list.clientHeight;
  if (becomesAlone) $("prints-panel").scrollIntoView({ block: "nearest" });
}
