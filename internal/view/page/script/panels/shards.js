// The strip that says who has each shard of a sharded store. It is grey, since colours are for terms.

/** @import { State } from "../state.js" */
import { $, classes, html, redraw } from "../base/dom.js";
import { valueAt } from "../run.js";

const SHADES = 3;

/** @param {State} state */
export function drawShards({ run, at, since }) {
  $("shards").hidden = !run.shards;
  if (!run.shards) return;
  const [strip, before] = [valueAt(run.shards, at), valueAt(run.shards, since)];
  const cells = strip?.cells?.map(({ text, state, group, meaning }, shard) => {
    const style = classes(state, group && `shade-${run.groupNames.indexOf(group) % SHADES}`, before && before.cells?.[shard]?.text !== text && "changed");
    return html("li", { class: style, title: `shard ${shard}: ${meaning ?? text}` }, html("small", {}, String(shard)), " ", text);
  });
  const key = [...new Set(strip?.cells?.flatMap(({ text, meaning }) => (meaning ? [`${text} means ${meaning}`] : [])))].join(" · ");
  const heading = strip ? `Config ${strip.config}: ${key || (strip.seen ? "who serves each shard" : "who is assigned each shard")}` : "No shard has a group yet.";
  redraw($("shards"), html("h2", {}, heading), html("div", {}, cells && html("p", {}, "shard", html("br"), "group"), html("ol", {}, cells)));
}
