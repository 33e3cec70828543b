// A script in the address, and in a file.

/** @import { Playground } from "../types.js" */
import { $, html } from "../base/dom.js";
import { unzipped, zipped } from "../base/packing.js";
import { followLink, keepAddress, linkTo } from "../control/address.js";
import { say } from "../control/status.js";
import { playground, recorded } from "../given.js";
import { state } from "../state.js";
import { adopt } from "./branch.js";
import { setEditorText, showEditor } from "./editor.js";
import { askEngine, inTurn } from "./engine.js";
import { remember } from "./history.js";

const SHARED_VERSION = "1"; // deflated, in base 64
const MAX_SCRIPT = 1 << 20; // the engine refuses a longer one

// putTextInAddress has the address hold what the editor does, whether or not that can be played.
export async function putTextInAddress() {
  const { text } = state.editor;
  const packed = text === playground?.script ? "" : `${SHARED_VERSION}.${await zipped(text, "deflate")}`;
  if (text !== state.editor.text) return; // a later call has the newer text
  Object.assign(state.branch, { packed, awaited: false });
  $("place").setAttribute("href", linkTo(state));
  keepAddress();
}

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
/** @param {URLSearchParams} parts @param {Playground} given */
export function openShared(parts, given) {
  state.branch.awaited = true;
  say("The engine is loading the script of this address…");
  inTurn(async () => {
    const packed = parts.get("script");
    const script = packed === null ? given.script : await unpackScript(packed).catch(() => null);
    if (script === null) return say("The script in this address cannot be played: it is cut short, or is from a newer raftlab", true);
    const answer = await askEngine({ script });
    remember();
    if ("error" in answer) {
      say(`The script in this address cannot be played: ${answer.error}`, true);
      setEditorText(script, answer, true);
      showEditor(true);
      return putTextInAddress();
    }
    say("");
    setEditorText(script);
    await adopt(answer, () => followLink(parts));
  });
}

export function download() {
  const url = URL.createObjectURL(new Blob([state.editor.text], { type: "text/plain" }));
  html("a", { href: url, download: `${recorded.name}${state.branch.packed ? "-what-if" : ""}.trace` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export async function share() {
  await inTurn(putTextInAddress); // after what was last typed has been played
  try {
    await navigator.clipboard.writeText(location.href);
    say("The address is copied. It holds the script and this place in it.");
  } catch {
    say("Copy the address from the browser's bar. It holds the script and this place in it.");
  }
}
