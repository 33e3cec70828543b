// Making and finding elements. Text goes in as text nodes only, so nothing in a record can become markup.

/**
 * @typedef {false | 0 | "" | null | undefined} Nothing
 * @typedef {Node | string | Nothing | Children} Child
 * @typedef {{readonly length: number, readonly [index: number]: Child, [Symbol.iterator](): Iterator<Child>}} Children
 * @typedef {Record<string, string | number | boolean>} Attributes
 */

// element finds one that the template has.
/** @type {<T extends Element>(id: string, type: new () => T) => T} */
export const element = (id, type) => {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
};

/** @param {string} id */
export const $ = (id) => element(id, HTMLElement);

/** @type {(child: Child) => (Node | string)[]} */
const nodesOf = (child) => (!child ? [] : typeof child === "string" || child instanceof Node ? [child] : [...child].flatMap(nodesOf));

/** @type {<T extends Element>(made: T, attributes: Attributes, children?: Children) => T} */
export const fill = (made, attributes, children = []) => {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...nodesOf(children));
  return made;
};

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes?: Attributes, ...children: Child[]) => HTMLElementTagNameMap[Tag]} */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: keyof SVGElementTagNameMap, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(...names: (string | Nothing)[]) => string} */
export const classes = (...names) => names.filter(Boolean).join(" ");

// marked underlines what has changed.
/** @type {(changed: boolean, content: Child, attributes?: Attributes) => HTMLElement} */
export const marked = (changed, content, attributes = {}) => html(changed ? "mark" : "span", attributes, content);

// em is the size of the page's text, which grows with the screen.
export const em = () => Number.parseFloat(getComputedStyle(document.body).fontSize);

// SMALL_TEXT is the size of the smallest text in a lesson, in ems. The styles have it as --small.
export const SMALL_TEXT = 0.88;

// styled gives the elements that can have a focus and a dataset, and null for any other.
/** @param {EventTarget | null | undefined} target */
export const styled = (target) => (target instanceof HTMLElement || target instanceof SVGElement ? target : null);

// closest finds what an event happened in.
/** @type {(event: Event, selector: string) => HTMLElement | SVGElement | null} */
export const closest = (event, selector) => styled(styled(event.target)?.closest(selector));

/** @param {string} name */
export const findTarget = (name) => styled(document.querySelector(`[data-target="${name}"]`));

// item makes an element one that the arrow keys reach, once its list has the focus.
/** @param {string | number} name */
export const item = (name) => ({ "data-item": name, tabindex: -1 });

// redraw replaces an element's children, and gives the focus back to the same target or item.
// If an item is gone, its list gets the focus.
/** @type {(parent: Element, ...children: Child[]) => void} */
export function redraw(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? styled(document.activeElement)?.dataset : undefined;
  parent.replaceChildren(...nodesOf(children));
  if (focused?.target) findTarget(focused.target)?.focus({ preventScroll: true });
  if (focused?.item) styled(parent.querySelector(`[data-item="${focused.item}"]`) ?? parent)?.focus({ preventScroll: true });
}

// blurWithin takes the focus from whatever has it inside an element.
/** @param {Element | null} parent */
export function blurWithin(parent) {
  if (parent?.contains(document.activeElement)) styled(document.activeElement)?.blur();
}
