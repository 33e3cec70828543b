// The engine: the real servers and network, compiled to WebAssembly, in a worker of their own.
// A page that plays the student's own code asks raftlab instead.

/** @import { Played, Question, Refusal } from "../types.js" */
import { html } from "../base/dom.js";
import { playground, recorded } from "../given.js";
import { state } from "../state.js";
import { askServer } from "./server.js";

/** @typedef {{worker: string, code: string}} Engine The worker's program, and the WebAssembly that it runs. */

const ENGINE_FILE = "engine.js"; // which sets raftlabEngine

async function loadEngine() {
  if (!("raftlabEngine" in globalThis)) {
    await new Promise((resolve, reject) => {
      const script = html("script", { src: ENGINE_FILE });
      script.onload = resolve;
      script.onerror = () => reject(new Error(`${ENGINE_FILE} is missing from this page's folder`));
      document.head.append(script);
    });
  }
  return /** @type {typeof globalThis & {raftlabEngine: Engine}} */ (globalThis).raftlabEngine;
}

/** @type {(worker: Worker, message: string) => Promise<Played | Refusal>} */
const exchange = (worker, message) => new Promise((resolve, reject) => {
  worker.onerror = (event) => reject(new Error(event.message ?? "the browser did not start its worker"));
  worker.onmessage = ({ data }) => {
    /** @type {Played | Refusal | {stopped: string}} */
    const answer = JSON.parse(data);
    if ("stopped" in answer) reject(new Error(answer.stopped));
    else resolve(answer);
  };
  worker.postMessage(message);
});

async function startEngine() {
  const { worker: program, code } = await loadEngine();
  const worker = new Worker(URL.createObjectURL(new Blob([program], { type: "text/javascript" })));
  await exchange(worker, code);
  return worker;
}

// askEngine takes one question at a time. An engine that has stopped is replaced at the next.
/** @type {(question: Question) => Promise<Played | Refusal>} */
export async function askEngine(question) {
  if (!playground?.engine) return { error: playground?.missing ?? "" };
  if (playground.own) return askServer(question);
  const worker = (state.engine.worker ??= startEngine());
  try {
    return await exchange(await worker, JSON.stringify({ name: recorded.name, ...question }));
  } catch (error) {
    worker.then((stopped) => stopped.terminate(), () => {});
    state.engine.worker = null;
    return { error: `The engine has stopped: ${error instanceof Error ? error.message : error}` };
  }
}

// inTurn runs one piece of work with the engine after another.
/** @type {<T>(work: () => T | Promise<T>) => Promise<T>} */
export const inTurn = (work) => {
  const turn = state.engine.queue.then(async () => {
    document.body.dataset.engine = "busy";
    try {
      return await work();
    } finally {
      document.body.dataset.engine = "idle";
    }
  });
  state.engine.queue = turn.then(() => {}, reportError);
  return turn;
};
