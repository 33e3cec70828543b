// What the page was written with. None of it changes.

/** @import { Playground, Timeline } from "./types.js" */
import { $ } from "./base/dom.js";
import { unzipped } from "./base/packing.js";
import { Run } from "./run.js";

/** @type {Timeline & {playground?: Playground}} */
const data = await new Response(unzipped($("data").textContent, "gzip")).json();

// A lesson is laid out for a lecture hall, and a failure for finding its cause.
export const hall = document.body.classList.contains("hall");

export const recorded = new Run(data, hall);

export const { playground } = data;
