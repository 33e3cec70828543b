// What a site's pages pass on to each other, in the part of an address after the "#".

export const PAGE_LINKS = "a[href*='.html']";

/** @param {{hash: string}} address */
export const partsOf = ({ hash }) => new URLSearchParams(hash.slice(1));

// withPart returns an address with one part set, or without it if the value is empty.
/** @param {string} address @param {string} name @param {string} value */
export function withPart(address, name, value) {
  const [path, hash] = address.split("#");
  const parts = new URLSearchParams(hash);
  if (value) parts.set(name, value);
  else parts.delete(name);
  return parts.size ? `${path}#${parts}` : path;
}

// passOn sets a part in every link to another page.
/** @param {string} name @param {string} value */
export function passOn(name, value) {
  for (const link of document.querySelectorAll(PAGE_LINKS)) link.setAttribute("href", withPart(link.getAttribute("href") ?? "", name, value));
}
