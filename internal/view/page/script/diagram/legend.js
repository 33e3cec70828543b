// The two small pictures beside the diagram: its legend, and the marks along the scrubber.

/** @import { Run } from "../run.js" */
/** @import { State } from "../state.js" */
import { $, element, html, svg } from "../base/dom.js";
import { arrow, circle, cross, line } from "../base/shapes.js";

/** @param {Run} run */
export function drawLegend(run) {
  const samples = {
    lost: arrow(0, 7, 19, 7, ["lost"]),
    late: arrow(0, 7, 24, 7, ["late"]),
    copy: arrow(0, 7, 24, 7, ["copy"]),
    "cut off": svg("rect", { width: 24, height: 14, class: "partition" }),
    down: line(2, 7, 24, 7, "lane down"),
    leader: line(0, 7, 24, 7, "lane leader"),
    apply: svg("g", { class: "apply" }, svg("rect", { x: 8, y: 1, width: 14, height: 12, rx: 3 })),
    ...(!run.scripted && { save: svg("rect", { x: 15, y: 5, width: 5, height: 5, class: "solid" }) }),
  };
  $("legend").append(...Object.entries(samples).map(([name, sample]) => html("span", {}, svg("svg", { width: 24, height: 14 }, sample), name)));
}

const SHAPES = {
  election: () => circle({ x: 0, y: 4 }, 2.5, "solid election"),
  fault: () => line(0, 0, 0, 8, "fault"),
  violation: () => cross(0, 4, 3.5, "violation"),
};

// drawMarks shows along the scrubber where elections, faults and violations are.
/** @param {State} state */
export function drawMarks({ run, at }) {
  /** @type {Map<string, SVGElement>} */
  const marks = new Map();
  run.moments.forEach(({ mark, level }, i) => {
    if (!mark || mark === "apply" || level < 2 || (mark === "violation" && !run.reached(i, at))) return;
    const percent = Math.round((300 * i) / (run.lastMoment || 1)) / 3;
    if (!marks.has(mark + percent)) marks.set(mark + percent, svg("svg", { x: `${percent}%`, overflow: "visible" }, SHAPES[mark]()));
  });
  element("marks", Element).replaceChildren(...marks.values());
}
