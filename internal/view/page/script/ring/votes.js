// Who has a vote, and whose votes a candidate has.

/** @import { Run } from "../run.js" */
/** @import { State } from "../state.js" */
/** @import { RingLayout } from "./layout.js" */
import { classes, svg } from "../base/dom.js";
import { circle, label } from "../base/shapes.js";
import { NONE, spansOf, standingAt, valueAt } from "../run.js";

// seatOf goes by the configuration that the server itself uses, which others may not have.
/** @type {(run: Run, index: number, at: number) => "voter" | "learner" | "spare"} */
export function seatOf(run, index, at) {
  const { voters = [index], outgoing = [], learners = [] } = valueAt(run.lanes[index].members, at) ?? {};
  return [...voters, ...outgoing].includes(index) ? "voter" : learners.includes(index) ? "learner" : "spare";
}

// supporters lists a candidate, and those whose votes have reached it since it stood.
/** @param {Run} run @param {number} index @param {number} at */
function supporters({ lanes, moments, messages }, index, at) {
  const { role, term } = standingAt(lanes[index], at);
  const stood = spansOf(lanes[index].standing, 0, at).findLast(({ value }) => value.role !== role || value.term !== term)?.to ?? 0;
  const votes = messages.filter((m) => m.to === index && m.gist === "yes" && !m.lost && m.ended !== NONE && m.ended <= at);
  const granted = votes.filter((m) => m.request !== NONE && moments[messages[m.request].sent].at >= moments[stood].at);
  return [...new Set([index, ...granted.map((m) => m.from)])];
}

// ballots draws a row of dots for each set of voters of which a candidate needs a majority.
// If the sets cannot be seen, there is a dot for each vote only.
/** @param {State} state @param {RingLayout} ring @param {number} index */
export function ballots({ run, at }, { places, unit }, index) {
  const granted = supporters(run, index, at);
  const { voters = granted, outgoing } = valueAt(run.lanes[index].members, at) ?? {};
  const sets = outgoing ? [{ name: "old", voters: outgoing }, { name: "new", voters }] : [{ name: "", voters }];

  // The rows stand on the rim, across from the server's role. A small ring has no room within, so there they stand outside.
  const [place, pitch, height] = [places[index], 0.8 * unit, 1.15 * unit];
  const inward = place.above ? 0.8 * place.r : -0.8 * place.r - sets.length * height;
  const top = place.y + (place.roomy ? inward : (-sets.length * height) / 2);
  return sets.map(({ name, voters }, row) => {
    const heading = name ? 2.1 * unit : 0;
    const width = heading + (voters.length + 0.6) * pitch;
    const left = place.x + (place.roomy ? -width / 2 : place.left ? -place.r - width : place.r);
    const y = top + (row + 0.5) * height;
    const count = voters.filter((voter) => granted.includes(voter)).length;
    return svg("g", { class: "ballots", "data-of": run.lanes[index].name },
      svg("rect", { x: left, y: y - height / 2, width, height, rx: height / 2 }),
      name && label({ x: left + 0.6 * heading, y: y + 0.28 * unit }, name, "role"),
      voters.map((voter, i) => circle({ x: left + heading + (i + 0.8) * pitch, y }, 0.3 * unit, classes("ballot", granted.includes(voter) && "granted"))),
      svg("title", {}, classes(`${count} of`, name && `the ${name} voters`, ...voters.map((voter) => run.lanes[voter].name))));
  });
}
