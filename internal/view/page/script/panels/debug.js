// The command that stops a student's code in Delve, at the event under the cursor.

/** @import { State } from "../state.js" */
import { $ } from "../base/dom.js";
import { state } from "../state.js";

// debugFlags goes by the record's numbers. A print or a change of state has none, and takes that of a neighbour in its instant.
/** @param {State} state */
function debugFlags({ run, at }) {
  if (at === run.failure?.finding?.moment) return "--debug";
  const { lane, at: time } = run.moments[at];
  const next = run.moments.find((moment, i) => i >= at && moment.seq && moment.at === time && (i === at || moment.lane === lane));
  return `--debug --event ${(next ?? run.moments.findLast((moment, i) => i < at && moment.seq))?.seq ?? 1}`;
}

// drawDebug takes back a command that was for another event.
/** @param {State} state */
export function drawDebug({ run, at, written }) {
  const command = document.getElementById("debug-command");
  if (command && (written.debugged?.run !== run || written.debugged.at !== at)) command.textContent = "";
}

/** @param {() => Promise<string>} replay gives the command that repeats the run */
export function listenToDebug(replay) {
  document.getElementById("debug")?.addEventListener("click", async () => {
    const { run, at } = state;
    const flags = debugFlags(state);
    $("debug-command").textContent = await replay().then((command) => `${command} ${flags}`, (error) => `There is no command: ${error.message}`);
    state.written.debugged = { run, at };
    getSelection()?.selectAllChildren($("debug-command"));
  });
}
