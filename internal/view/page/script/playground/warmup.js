// Getting the engine ready for the reader's first action, while the recording is on show.

/** @import { Question } from "../types.js" */
import { say } from "../control/status.js";
import { state } from "../state.js";
import { askEngine, inTurn } from "./engine.js";

// A browser compiles WebAssembly well only once it has seen that code run a few times.
const REHEARSALS = 3;
const LONGEST_WARM_UP = 2000; // real milliseconds, after which no rehearsal begins

// rehearse plays an action that nobody sees. Each takes a turn of its own, so that the reader's can come between.
async function rehearse() {
  const [{ run, branch: { script } }, began] = [state, performance.now()];
  const question = { script, line: `restart ${run.lanes[0].name}`, place: { moment: run.lastMoment, time: run.timeAt(run.lastMoment) } };
  /** @param {Question} asked */
  const ask = (asked) => inTurn(async () => state.run === run && (await askEngine(asked)));
  for (let i = 0; i < REHEARSALS && performance.now() - began < LONGEST_WARM_UP; i++) await ask(question);
  await ask({ script }); // the engine keeps its latest run, for the next action to go on from
}

export async function warmUp() {
  const answer = await inTurn(() => askEngine({ script: state.branch.script }));
  if ("error" in answer) return say(answer.error, true);
  if (state.engine.worker) await rehearse();
  document.body.dataset.loaded = "yes";
}
