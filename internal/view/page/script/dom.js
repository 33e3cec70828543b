// Making elements. Text goes in as text nodes only, so nothing in a record can become markup.

const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const classes = (...names) => names.filter(Boolean).join(" ");

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

const shorten = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);

// shortenApart shortens names in the middle, and by less where two would come out the same.
function shortenApart(names, length) {
  return names.map((name) => {
    const rivals = names.filter((other) => other !== name);
    const cuts = Array.from({ length: Math.max(0, length - 1) }, (_, i) => (i + (length >> 1)) % (length - 1));
    const cut = (text, tail) => (text.length > length ? `${text.slice(0, length - 1 - tail)}…${text.slice(text.length - tail)}` : text);
    const tail = cuts.find((tail) => rivals.every((other) => cut(other, tail) !== cut(name, tail)));
    return tail === undefined ? `${name.slice(0, length - 3)}…${names.indexOf(name) + 1}` : cut(name, tail);
  });
}

// em is the size of the page's text, which grows with the screen.
const em = () => Number.parseFloat(getComputedStyle(document.body).fontSize);

// redraw replaces an element's children, and gives the focus back to the one with the same data-target.
function redraw(element, children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.target;
  element.replaceChildren(...children.flat(3).filter(Boolean));
  if (focused) element.querySelector(`[data-target="${focused}"]`)?.focus({ preventScroll: true });
}

