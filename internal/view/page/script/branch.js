// The reader's own run: each action edits the script, and the engine plays that from the top.

const LIVE_STRETCH = 1000 * MILLISECOND; // how much time is asked for at once, at the usual speed

const branch = {
  script: recorded.playground?.script ?? "",
  packed: "", // the script as the address has it, or nothing while it is the page's own
  awaited: false, // the address has a script that is yet to be played
  earlier: [], // to undo back to
  queue: Promise.resolve(),
};

const designOf = (script) => script.split("\n").map((line) => line.replace(/#.*/, "").trim().toLowerCase().replace(/\s+/g, " ")).filter((line) => /^(flaw|with) /.test(line));

const isRedesigned = () => String(designOf(branch.script).filter((line) => line !== "with soft-expects").sort()) !== String(designOf(recorded.playground?.script ?? "").sort());

let saying = 0;

// say tells the reader something over the ring, for as long as it takes to read.
function say(text, bad = false) {
  clearTimeout(saying);
  $("status").textContent = text;
  $("status").classList.toggle("bad", bad);
  if (text) saying = setTimeout(() => say(""), 4000 + 60 * text.length);
}

// inTurn runs one piece of work with the engine after another.
function inTurn(work) {
  const turn = branch.queue.then(async () => {
    document.body.dataset.engine = "busy";
    try {
      return await work();
    } finally {
      document.body.dataset.engine = "idle";
    }
  });
  branch.queue = turn.catch(reportError);
  return turn;
}

function remember() {
  branch.earlier.push({ script: branch.script, at: view.at, since: view.since });
}

// adopt makes the engine's answer the run on show, and calls go to put the reader somewhere in it.
async function adopt({ script, run: next }, go) {
  const packed = script === recorded.playground.script ? "" : await packScript(script);
  playback.cancel();
  stopAsking();
  quiz.guesses.clear();
  Object.assign(branch, { script, packed, awaited: false });
  setRun(next);
  Object.assign(view, { at: 0, since: NONE, time: 0 });
  if (view.filter.lane >= lanes.length) view.filter.lane = NONE;
  view.camera = new Camera(view.filter);
  furnish();
  furnishPlayground();
  go();
  keepAddress();
}

// change asks for an edit of the script, and reports whether it was made.
async function change(request, go, undoable = true) {
  const fault = editorFault();
  if (document.body.dataset.loaded !== "yes" && recorded.playground.engine) say("The engine is loading…");
  const answer = fault ? { error: fault } : await askEngine({ script: branch.script, ...request });
  say(answer.error ?? "", true);
  if (answer.error) {
    pause();
    return false;
  }
  if (undoable) remember();
  await adopt(answer, go);
  setEditorText(answer.script);
  return true;
}

const here = () => ({ moment: view.at, time: view.time });

// act plays a line from where the reader stands. A reader who has paused amid a step stays paused at that instant.
function act(line, mode = playback.mode) {
  pause();
  return inTurn(() => {
    const [step, amid] = [stepAt(view.at), !atEndOfStep() && !mode];
    if (/^\s*(flaw|with|cluster)\s/i.test(line)) return change({ line }, () => goToStep(step));
    return change({ line, place: here() }, () => {
      const { first } = steps.at(-1);
      standAt(momentAt(moments[first].at), first - 1, moments[first].at);
      if (!amid || /^\s*wait\s/i.test(line)) showStep(steps.length - 1, mode === "live" ? mode : "step");
    });
  });
}

// settleMessages lets what is still on its way at the end of a script arrive.
function settleMessages() {
  if (recorded.playground && messages.some((m) => m.ended === NONE && !m.held)) act("wait 1ms");
}

// waitLonger adds time to the script. The reader may have paused, or moved, by the time that it has been played.
function waitLonger() {
  inTurn(() => {
    if (playback.mode !== "live") return;
    const extending = atEndOfStep() && view.at === lastMoment && /^wait /.test(steps.at(-1).text);
    const { time } = view;
    return change({ place: here(), wait: LIVE_STRETCH * Math.max(1, speed() / 2) }, () => {
      standAt(momentAt(time), momentAt(time), time);
      if (playback.mode === "live") showStep(stepAt(view.at), "live");
    }, !extending);
  });
}

function runTime() {
  if (playback.mode === "live") return playOrPause();
  stopAsking();
  const timersRun = lanes.some((lane) => valueAt(lane.outlook, view.at)?.timer);
  if (timersRun && stepAt(view.at) === steps.length - 1 && !atEndOfStep()) return showStep(steps.length - 1, "live");
  setMode("live");
  waitLonger();
}

function undo() {
  pause();
  inTurn(async () => {
    if (editorFault()) return setEditorText(branch.script);
    const { script, at, since } = branch.earlier.at(-1) ?? {};
    if (script === undefined) return say("There is nothing to undo.");
    const answer = await askEngine({ script });
    say(answer.error ?? "", true);
    if (answer.error) return;
    branch.earlier.pop();
    await adopt(answer, () => goTo(at, since));
    setEditorText(script);
  });
}

function startOver() {
  pause();
  inTurn(() => {
    setEditorText(branch.script);
    return change({ script: recorded.playground.script }, () => followLink(new URLSearchParams()));
  });
}

