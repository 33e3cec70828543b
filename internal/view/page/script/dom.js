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

