// A script in the address, and in a file.

const SHARED_VERSION = "1"; // deflated, in base 64
const MAX_SCRIPT = 1 << 20; // the engine refuses a longer one

async function packScript(script) {
  const zipped = await new Response(new Blob([script]).stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const text = Array.from(new Uint8Array(zipped), (byte) => String.fromCharCode(byte)).join("");
  return `${SHARED_VERSION}.${btoa(text).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

// unpackScript stops just past the limit, however much the address would give.
async function unpackScript(packed) {
  const [version, data] = packed.split(".");
  if (version !== SHARED_VERSION) throw new Error("it is not of a version that this site reads");
  const reader = unzipped(data, "deflate").getReader();
  const chunks = [];
  for (let size = 0; size <= MAX_SCRIPT; size += chunks.at(-1).length) {
    const { value, done } = await reader.read();
    if (done) break;
    chunks.push(value);
  }
  return new Blob(chunks).text();
}

// openShared plays the script of an address, and goes to the place that it names.
function openShared(parts) {
  branch.awaited = true;
  say("The engine is loading the script of this address…");
  inTurn(async () => {
    const script = parts.has("script") ? await unpackScript(parts.get("script")).catch(() => null) : recorded.playground.script;
    const answer = script === null ? { error: "it is cut short, or is from a newer raftlab" } : await askEngine({ script });
    say(answer.error ? `The script in this address cannot be played: ${answer.error}` : "", true);
    if (script !== null) setEditorText(script, answer);
    if (answer.error) return showEditor(script !== null);
    remember();
    await adopt(answer, () => followLink(parts));
  });
}

function download() {
  const url = URL.createObjectURL(new Blob([$("source").value], { type: "text/plain" }));
  html("a", { href: url, download: `${recorded.name}${branch.packed ? "-what-if" : ""}.trace` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

async function share() {
  keepAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    say("The address is copied. It holds the script and this place in it.");
  } catch {
    say("Copy the address from the browser's bar. It holds the script and this place in it.");
  }
}

