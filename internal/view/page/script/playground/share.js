// A script in the address, and in a file.

/** @import { Playground } from "../types.js" */
import { html } from "../base/dom.js";
import { unzipped, zipped } from "../base/packing.js";
import { followLink, keepAddress } from "../control/address.js";
import { say } from "../control/status.js";
import { recorded } from "../given.js";
import { state } from "../state.js";
import { adopt, remember } from "./branch.js";
import { setEditorText, showEditor, source } from "./editor.js";
import { askEngine, inTurn } from "./engine.js";

const SHARED_VERSION = "1"; // deflated, in base 64
const MAX_SCRIPT = 1 << 20; // the engine refuses a longer one

/** @param {string} script */
export const packScript = async (script) => `${SHARED_VERSION}.${await zipped(script, "deflate")}`;

// unpackScript stops just past the limit, however much the address would give.
/** @param {string} packed */
async function unpackScript(packed) {
  const [version, data] = packed.split(".");
  if (version !== SHARED_VERSION) throw new Error("it is not of a version that this site reads");
  const reader = unzipped(data, "deflate").getReader();
  const chunks = [];
  for (let size = 0; size <= MAX_SCRIPT; ) {
    const { value, done } = await reader.read();
    if (done) break;
    chunks.push(value);
    size += value.length;
  }
  return new Blob(chunks).text();
}

// openShared plays the script of an address, and goes to the place that it names.
/** @param {URLSearchParams} parts @param {Playground} playground */
export function openShared(parts, playground) {
  state.branch.awaited = true;
  say("The engine is loading the script of this address…");
  inTurn(async () => {
    const packed = parts.get("script");
    const script = packed === null ? playground.script : await unpackScript(packed).catch(() => null);
    const answer = script === null ? { error: "it is cut short, or is from a newer raftlab" } : await askEngine({ script });
    if (script !== null) setEditorText(script, "error" in answer ? answer : null);
    if ("error" in answer) {
      say(`The script in this address cannot be played: ${answer.error}`, true);
      return showEditor(script !== null);
    }
    say("");
    remember();
    await adopt(answer, () => followLink(parts));
  });
}

export function download() {
  const url = URL.createObjectURL(new Blob([source().value], { type: "text/plain" }));
  html("a", { href: url, download: `${recorded.name}${state.branch.packed ? "-what-if" : ""}.trace` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export async function share() {
  keepAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    say("The address is copied. It holds the script and this place in it.");
  } catch {
    say("Copy the address from the browser's bar. It holds the script and this place in it.");
  }
}
