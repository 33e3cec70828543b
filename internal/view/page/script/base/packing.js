// Compressed text in base 64, with the alphabet that an address can hold.

/** @type {(packed: string, format: CompressionFormat) => ReadableStream<Uint8Array<ArrayBuffer>>} */
export function unzipped(packed, format) {
  const text = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Blob([bytes]).stream().pipeThrough(new DecompressionStream(format));
}

/** @type {(text: string, format: CompressionFormat) => Promise<string>} */
export async function zipped(text, format) {
  const bytes = await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream(format))).arrayBuffer();
  const binary = Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
