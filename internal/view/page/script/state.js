// Everything that changes while the page is open.

/** @import { RingLayout } from "./ring/layout.js" */
/** @import { Run } from "./run.js" */
/** @import { Code, Filter, Lane, Refusal, Step } from "./types.js" */
import { Camera } from "./diagram/layout.js";
import { Film } from "./ring/film.js";
import { hall, playground, recorded } from "./given.js";
import { NONE } from "./run.js";

/**
 * @typedef {"step" | "play" | "live"} Mode "step" plays one step, "play" goes on to the next, and "live" goes on past the end.
 * @typedef {{script: string, text: string, fault: Refusal | null, typed: boolean, at: number, since: number, time: number}} Version
 * @typedef {typeof state} State
 */

/** @type {Filter} */
const filter = { level: 0, lane: NONE, prints: false };

export const state = {
  // The playground replaces the run, and its film with it.
  run: recorded,
  film: new Film(recorded),

  // Where the reader stands. The time lies between that of the moment and that of the next.
  at: 0,
  time: 0,
  since: NONE, // changes are marked from this moment

  filter,
  camera: new Camera(recorded, filter),
  showsRing: hall, // in place of the diagram
  ring: /** @type {RingLayout | null} */ (null),
  openFields: /** @type {Set<Lane>} */ (new Set()), // the servers whose other fields are on show
  codeLane: NONE, // whose lines and prints the reader has chosen to see

  // Versions of the student's files: that of the latest answer, and the latest that the page has acted on.
  own: { answered: "", shown: "" },

  playback: {
    mode: /** @type {Mode | null} */ (null),
    pausedMode: /** @type {Mode} */ ("play"),
    cancel: () => {},
  },

  quiz: {
    on: false,
    asking: /** @type {number | null} */ (null), // the step that the form is about
    guesses: /** @type {Map<number, string[]>} */ (new Map()), // by step
    formFor: /** @type {Step | null} */ (null), // the step whose questions the form holds, with what was typed into it
  },

  // The reader's own version of the script.
  branch: {
    script: playground?.script ?? "",
    packed: "", // the editor's text as the address has it, or nothing while it is the page's own
    awaited: false, // the address has a script that is yet to be played
    metSince: Infinity, // a time at which an earlier end of this run met a challenge's goal
  },

  history: {
    earlier: /** @type {Version[]} */ ([]), // to undo back to
    later: /** @type {Version[]} */ ([]), // to redo
  },

  engine: {
    worker: /** @type {Promise<Worker> | null} */ (null),
    queue: Promise.resolve(),
  },

  editor: {
    text: playground?.script ?? "", // it differs from the branch's script until it has been played
    fault: /** @type {Refusal | null} */ (null), // why it cannot be played
    typed: false, // the reader typed it, and no action has changed it since
    remembered: false, // the version from before this visit to the editor is in the history
  },

  menu: {
    mode: /** @type {Mode | null} */ (null), // how the film was playing when the menu opened
    opener: /** @type {Element | null} */ (null),
  },

  timers: { typing: 0, status: 0 },

  // What is on the page already, so that it is not written again.
  written: {
    prose: /** @type {string | null} */ (null), editor: "", address: "", listing: "",
    code: /** @type {Code | null} */ (null), debugged: /** @type {{run: Run, at: number} | null} */ (null),
  },
};
