// What a page does differently when its servers run the student's own code.

/** @import { Run } from "../run.js" */
import { $, closest } from "../base/dom.js";
import { goTo, goToStep } from "../control/moves.js";
import { pause } from "../control/playback.js";
import { say } from "../control/status.js";
import { playground } from "../given.js";
import { drawCode } from "../panels/code.js";
import { NONE } from "../run.js";
import { state } from "../state.js";
import { adopt } from "./branch.js";
import { showEditor } from "./editor.js";
import { askEngine, inTurn } from "./engine.js";
import { request } from "./server.js";

const POLL_EVERY = 400; // real milliseconds

// isDeclared is false of a client that a test or the lab has made. No line of the script can name that.
/** @param {string} name */
export const isDeclared = (name) => !playground?.own || (name === "admin" && !playground.own.opened) ||
  state.run.steps.some(({ line, text }) => line > 0 && text.toLowerCase().split(" ").includes(name));

// isOffered is false of a line that the lab cannot play on this code. Package drive has the reasons.
/** @param {string} line */
export function isOffered(line) {
  const own = playground?.own;
  if (!own) return true;
  const [verb, subject] = line.split(" ");
  const isClient = state.run.clients.some((i) => state.run.lanes[i].name === subject);
  return verb !== "snapshot" && !(isClient && ["crash", "restart"].includes(verb)) && !(own.faultsOnly && ["propose", "poll", "hand-over"].includes(verb));
}

// whyNoClients says why a script cannot add a client, if it cannot.
export function whyNoClients() {
  const own = playground?.own;
  if (own?.faultsOnly) return "Only the test knows how to give these servers work. You can still crash them, and cut their links.";
  return own && !own.service ? "A Raft with no service on top has no clients. Click its leader to add an entry, or open your-service from the list of lessons." : "";
}

/** @param {Run} run */
const failureOf = ({ failure }) => failure?.finding && `${failure.summary} ${failure.finding.headline}`;

// showFailure takes the reader to the wrong step, unless the run before had that very failure.
/** @param {Run} [before] */
export function showFailure(before) {
  const { failure } = state.run;
  if (!state.run.code || !failure?.finding || (before && failureOf(before) === failureOf(state.run))) return;
  state.codeLane = NONE;
  goTo(failure.finding.moment === NONE ? failure.moment : failure.finding.moment);
}

/** @param {string} text */
const tellOfBuild = (text) => ($("build").textContent = text);

// playAgain is for when a file has been saved. The reader stays at the same line, or goes to the wrong step.
/** @param {string} version */
async function playAgain(version) {
  pause();
  tellOfBuild("Building your code…");
  const { line } = state.run.steps.findLast((step) => step.line > 0 && step.first <= state.at) ?? { line: 0 };
  const hadFailed = Boolean(state.run.failure);
  const answer = await askEngine({ script: state.branch.script });
  state.own.shown = state.own.answered || version;
  if ("error" in answer) {
    tellOfBuild("The page still shows the run of your last code that worked.");
    if (!$("unbuilt").hidden) showEditor(false);
    return say(answer.error, true);
  }
  say("");
  await adopt(answer, () => goToStep(hadFailed ? Infinity : state.run.stepOfLine(line)));
  showFailure();
  tellOfBuild(`Built at ${new Date().toLocaleTimeString()}. The same script gave ${state.run.verdict}.`);
}

async function watchFiles() {
  try {
    const version = await (await request("version")).text();
    if (version !== state.own.shown) await inTurn(() => playAgain(version));
    setTimeout(watchFiles, POLL_EVERY);
  } catch (error) {
    tellOfBuild(error instanceof Error ? error.message : String(error));
  }
}

/** @param {string} version that of the files which the page was made from */
export function openOwnCode(version) {
  state.own.shown = version;
  $("code-lanes").onclick = (event) => {
    const lane = Number(closest(event, "button")?.getAttribute("value") ?? NONE);
    state.codeLane = lane === state.codeLane ? NONE : lane;
    drawCode(state);
  };
  if (!location.hash) showFailure();
  watchFiles();
}

// replayCommand has raftlab save the script in a file, since a command needs one.
/** @returns {Promise<string>} */
export const replayCommand = async () => (await request("keep", { script: state.branch.script })).json();
