/** @import { Attributes } from "../base/dom.js" */
import { playground } from "../given.js";

// target makes something one that the reader can act on, if the page is a playground.
/** @type {(name: string, words: string, tabindex?: number) => Attributes} */
export const target = (name, words, tabindex = 0) => ({ ...(playground && { "data-target": name, role: "button", tabindex, "aria-label": words }) });
