// The strip that says who has each shard of a sharded store.

function drawShards({ at, since }) {
  $("shards").hidden = !run.shards;
  if (!run.shards) return;
  const [strip, before] = [valueAt(run.shards, at), valueAt(run.shards, since)];
  const groups = serverGroups().map(([first]) => groupOf(first));
  const cells = (strip?.cells ?? []).map(({ text, state, group }, shard) => {
    const style = classes(state, group && termClass(groups.indexOf(group)), before && before.cells[shard]?.text !== text && "changed");
    return html("li", { class: style, title: `shard ${shard}: ${text}` }, html("small", {}, String(shard)), " ", text);
  });
  const heading = strip ? `Config ${strip.config}: ${strip.seen ? "who serves each shard" : "who is assigned each shard"}` : "No shard has a group yet.";
  $("shards").replaceChildren(html("h2", {}, heading), html("ol", {}, cells));
}
