
// The worker's first message is the engine, gzipped and in base 64. Go takes the later ones.
onmessage = async ({ data }) => {
  try {
    const text = atob(data);
    const zipped = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) zipped[i] = text.charCodeAt(i);
    const code = await new Response(new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    const go = new Go();
    let printed = "";
    globalThis.fs.writeSync = (_, bytes) => {
      printed += new TextDecoder().decode(bytes);
      return bytes.length;
    };
    go.exit = () => postMessage(JSON.stringify({ stopped: printed.split("\n")[0] }));
    await go.run((await WebAssembly.instantiate(code, go.importObject)).instance);
  } catch (error) {
    postMessage(JSON.stringify({ stopped: String(error) }));
  }
};
