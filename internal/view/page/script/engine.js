// The engine: the real servers and network, compiled to WebAssembly, in a worker of their own.

const ENGINE_FILE = "engine.js";

let engine = null; // a promise of its worker, once that is ready

function loadEngine() {
  return new Promise((resolve, reject) => {
    if (globalThis.raftlabEngine) return resolve(globalThis.raftlabEngine);
    const script = html("script", { src: ENGINE_FILE });
    script.onload = () => resolve(globalThis.raftlabEngine);
    script.onerror = () => reject(new Error(`${ENGINE_FILE} is missing from this page's folder`));
    document.head.append(script);
  });
}

function exchange(worker, message) {
  return new Promise((resolve, reject) => {
    worker.onerror = (event) => reject(new Error(event.message ?? "the browser did not start its worker"));
    worker.onmessage = ({ data }) => {
      const answer = JSON.parse(data);
      if ("stopped" in answer) reject(new Error(answer.stopped));
      else resolve(answer);
    };
    worker.postMessage(message);
  });
}

async function startEngine() {
  const { worker: program, code } = await loadEngine();
  const worker = new Worker(URL.createObjectURL(new Blob([program], { type: "text/javascript" })));
  await exchange(worker, code);
  return worker;
}

// askEngine takes one request at a time. An engine that has stopped is replaced at the next.
async function askEngine(request) {
  if (!recorded.playground.engine) return { error: recorded.playground.missing };
  try {
    return await exchange(await (engine ??= startEngine()), JSON.stringify({ name: recorded.name, ...request }));
  } catch (error) {
    engine.then((worker) => worker.terminate(), () => {});
    engine = null;
    return { error: `The engine has stopped: ${error.message}` };
  }
}

