// The two small pictures beside the diagram: its legend, and the marks along the scrubber.

function drawLegend() {
  const samples = {
    lost: arrow(0, 7, 19, 7, ["lost"]),
    late: arrow(0, 7, 24, 7, ["late"]),
    copy: arrow(0, 7, 24, 7, ["copy"]),
    "cut off": svg("rect", { width: 24, height: 14, class: "partition" }),
    down: line(2, 7, 24, 7, "lane down"),
    leader: line(0, 7, 24, 7, "lane leader"),
    apply: svg("g", { class: "apply" }, svg("rect", { x: 8, y: 1, width: 14, height: 12, rx: 3 })),
    ...(!scripted && { save: svg("rect", { x: 15, y: 5, width: 5, height: 5, class: "solid" }) }),
  };
  $("legend").append(...Object.entries(samples).map(([name, sample]) => html("span", {}, svg("svg", { width: 24, height: 14 }, sample), name)));
}

// drawMarks shows along the scrubber where elections, faults and violations are.
function drawMarks({ at }) {
  const shapes = {
    election: () => svg("circle", { cy: 4, r: 2.5, class: "solid election" }),
    fault: () => line(0, 0, 0, 8, "fault"),
    violation: () => cross(0, 4, 3.5, "violation"),
  };
  const marks = new Map();
  moments.forEach(({ mark, level }, i) => {
    const percent = Math.round((300 * i) / (lastMoment || 1)) / 3;
    if (level >= 2 && (mark !== "violation" || reached(i, at)) && shapes[mark] && !marks.has(mark + percent)) {
      marks.set(mark + percent, svg("svg", { x: `${percent}%`, overflow: "visible" }, shapes[mark]()));
    }
  });
  $("marks").replaceChildren(...marks.values());
}

