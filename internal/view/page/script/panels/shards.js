// The strip that says who has each shard of a sharded store.

/** @import { State } from "../state.js" */
import { $, classes, html, redraw } from "../base/dom.js";
import { termClass } from "../base/shapes.js";
import { valueAt } from "../run.js";

/** @param {State} state */
export function drawShards({ run, at, since }) {
  $("shards").hidden = !run.shards;
  if (!run.shards) return;
  const [strip, before] = [valueAt(run.shards, at), valueAt(run.shards, since)];
  const cells = strip?.cells?.map(({ text, state, group }, shard) => {
    const style = classes(state, group && termClass(run.groupNames.indexOf(group)), before && before.cells?.[shard]?.text !== text && "changed");
    return html("li", { class: style, title: `shard ${shard}: ${text}` }, html("small", {}, String(shard)), " ", text);
  });
  const heading = strip ? `Config ${strip.config}: ${strip.seen ? "who serves each shard" : "who is assigned each shard"}` : "No shard has a group yet.";
  redraw($("shards"), html("h2", {}, heading), html("ol", {}, cells));
}
