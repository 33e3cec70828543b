// Playing a run as a film. A message takes a millisecond and a timeout hundreds,
// so the film slows down while messages are on their way.

// Real milliseconds for each virtual one, at the usual speed.
const PACE = { idle: 5, heartbeats: 350, messages: 950 };
const LONGEST_STEP = { step: 5000, play: 12000, live: Infinity }; // a longer one is played faster
const MILLISECOND = 1e6;

const playback = {
  mode: null, // "step" plays one step, "play" goes on to the next, and "live" goes on past the end
  cancel: () => {},
  film: [], // the position of each moment
  paces: [], // the pace just after it
};

const speed = () => Number($("speed").value);

// filmLength is that of the time after a moment. Only its first millisecond is slow.
const filmLength = (moment, time) => (Math.min(time, MILLISECOND) * (playback.paces[moment] - PACE.idle) + time * PACE.idle) / MILLISECOND;

function paceRun() {
  const paces = moments.map(() => PACE.idle);
  for (const m of messages) {
    const ended = m.ended === NONE ? lastMoment : m.ended;
    const slow = (from, to) => {
      for (let i = from; i <= to; i++) paces[i] = Math.max(paces[i], m.routine ? PACE.heartbeats : PACE.messages);
    };
    const [start, end] = [moments[m.sent].at, moments[ended].at];
    if (m.held || m.lost || end - start > 2 * MILLISECOND) {
      slow(m.sent, momentAt(start + USUAL_FLIGHT / 2));
      if (!m.lost) slow(Math.max(m.sent, momentAt(end - USUAL_FLIGHT)), ended - 1);
    } else slow(m.sent, ended - 1);
  }
  Object.assign(playback, { paces, film: [0] });
  for (let i = 0; i < lastMoment; i++) playback.film.push(playback.film[i] + filmLength(i, moments[i + 1].at - moments[i].at));
}

const positionOf = (moment, time) => playback.film[moment] + filmLength(moment, time - moments[moment].at);

// placeAt is the inverse of positionOf, within a step.
function placeAt(position, step) {
  const at = clamp(countWhile(playback.film, (other) => other <= position) - 1, step.first, step.last);
  const [past, pace] = [position - playback.film[at], playback.paces[at]];
  const elapsed = past <= pace ? past / pace : 1 + (past - pace) / PACE.idle;
  return [at, Math.min(Math.round(moments[at].at + Math.max(0, elapsed) * MILLISECOND), step.until)];
}

function setMode(mode) {
  playback.cancel();
  playback.mode = mode;
  if (!hall) return;
  $("play").textContent = mode ? "❚❚ Pause" : "▶ Play";
  $("live")?.setAttribute("aria-pressed", mode === "live");
}

function pause() {
  if (playback.mode) setMode(null);
}

// showStep plays what is left of a step. One that is only stepped to is not played in the diagram, or to a reader who wants no motion.
function showStep(index, mode) {
  const step = steps[index];
  if (mode === "step" && (!view.ring || matchMedia("(prefers-reduced-motion: reduce)").matches)) return goToStep(index);
  setMode(mode);
  const end = positionOf(step.last, step.until);
  const haste = Math.max(1, (end - playback.film[step.first]) / LONGEST_STEP[mode]);
  let position = stepAt(view.at) === index ? positionOf(view.at, view.time) : playback.film[step.first];
  let before = performance.now();

  const frame = () => {
    const now = performance.now();
    position += Math.min(now - before, 100) * speed() * haste;
    before = now;
    const [at, time] = position >= end ? [step.last, step.until] : placeAt(position, step);
    const since = mode === "live" ? Math.max(step.first - 1, momentAt(time - 150 * MILLISECOND)) : step.first - 1;
    if (at !== view.at || since !== view.since || position >= end) standAt(at, since, time);
    else passTime(time);
    if (position >= end) return finishStep(index);
    const request = requestAnimationFrame(frame);
    playback.cancel = () => cancelAnimationFrame(request);
  };
  frame();
}

function passTime(time) {
  view.time = time;
  drawPlace();
  if (view.ring) drawMotion(view);
}

function finishStep(index) {
  const [mode, isLast] = [playback.mode, index + 1 === steps.length];
  if (mode === "live") return isLast ? waitLonger() : showStep(index + 1, mode);
  keepAddress();
  if (mode === "step" || isLast) return pause();
  const reading = steps[index].continues ? 0 : 45 * steps[index].prose.length;
  const timeout = setTimeout(() => askAbout(index + 1) || showStep(index + 1, mode), (900 + reading) / speed());
  playback.cancel = () => clearTimeout(timeout);
}

let pausedMode = "play";

// goesOnLive is true where time was running, and at the end of a script that has no closing prose.
const goesOnLive = (next) =>
  recorded.playground?.engine && (next === steps.length ? steps.at(-1).text : next === steps.length - 1 && pausedMode === "live" && branch.packed);

function playOrPause() {
  const next = stepAt(view.at) + Number(atEndOfStep());
  if (playback.mode) {
    pausedMode = playback.mode;
    pause();
  } else if (goesOnLive(next)) runTime();
  else if (next < steps.length) askAbout(next) || showStep(next, pausedMode === "step" && !atEndOfStep() ? "step" : "play");
  else {
    goToStep(0);
    if (steps.length > 1) playOrPause();
  }
}

