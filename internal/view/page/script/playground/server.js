// The engine of a page that plays the student's own code: raftlab, on their computer.

/** @import { Played, Question, Refusal } from "../types.js" */
import { $ } from "../base/dom.js";
import { recorded } from "../given.js";
import { state } from "../state.js";

// request takes a path beside the page's, which has the token in it.
/** @param {string} path @param {Question} [question] */
export async function request(path, question) {
  const response = await fetch(path, question && { method: "POST", body: JSON.stringify({ name: recorded.name, ...question }) }).catch(() => {
    throw new Error("raftlab does not answer. Download your script, and start raftlab again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// askServer also shows the compiler's complaint, for as long as there is one.
/** @type {(question: Question) => Promise<Played | Refusal>} */
export async function askServer(question) {
  try {
    /** @type {{version: string, unbuilt: string, answer: Played | Refusal}} */
    const { version, unbuilt, answer } = await (await request("ask", question)).json();
    Object.assign($("unbuilt"), { textContent: unbuilt, hidden: !unbuilt });
    state.own.answered = version;
    return unbuilt ? { error: "Your code cannot be run. Fix it, and save the file." } : answer;
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}
