// Everything that changes while the page is open.

/** @import { RingLayout } from "./ring/layout.js" */
/** @import { Filter, Lane, Refusal } from "./types.js" */
import { Camera } from "./diagram/layout.js";
import { Film } from "./ring/film.js";
import { hall, playground, recorded } from "./given.js";
import { NONE } from "./run.js";

/**
 * @typedef {"step" | "play" | "live"} Mode "step" plays one step, "play" goes on to the next, and "live" goes on past the end.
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

  playback: {
    mode: /** @type {Mode | null} */ (null),
    pausedMode: /** @type {Mode} */ ("play"),
    cancel: () => {},
  },

  quiz: {
    on: false,
    asking: /** @type {number | null} */ (null), // the step that the form is about
    guesses: /** @type {Map<number, string[]>} */ (new Map()), // by step
  },

  // The reader's own version of the script.
  branch: {
    script: playground?.script ?? "",
    packed: "", // the script as the address has it, or nothing while it is the page's own
    awaited: false, // the address has a script that is yet to be played
    earlier: /** @type {{script: string, at: number, since: number}[]} */ ([]), // to undo back to
  },

  engine: {
    worker: /** @type {Promise<Worker> | null} */ (null),
    queue: Promise.resolve(),
  },

  editor: {
    fault: /** @type {Refusal | null} */ (null),
    edited: false,
  },

  menu: {
    mode: /** @type {Mode | null} */ (null), // how the film was playing when the menu opened
    opener: /** @type {Element | null} */ (null),
  },

  timers: { typing: 0, status: 0 },

  // What is on the page already, so that it is not written again.
  written: { prose: /** @type {string | null} */ (null), editor: "", address: "" },
};
