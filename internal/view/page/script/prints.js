// What the student's code printed around the cursor, whatever else is hidden.

const PRINTS_BEFORE = 150;
const PRINTS_AFTER = 50;

function drawPrints({ at, filter }) {
  document.body.classList.toggle("prints-alone", filter.prints);
  if (!printed.length) return;
  const chosen = filter.lane === NONE ? printed : printed.filter((i) => moments[i].lane === filter.lane);
  const past = countWhile(chosen, (i) => i <= at);
  const items = chosen.slice(Math.max(0, past - PRINTS_BEFORE), past + PRINTS_AFTER).map((i) =>
    html("li", { "data-moment": i, class: classes(i > at && "future", i === chosen[past - 1] && "current") },
      html("time", {}, clock(i)), html("b", {}, lanes[moments[i].lane]?.name ?? "-"), html("span", {}, moments[i].tag.replace(/^prints: /, ""))));
  const list = $("prints");
  list.replaceChildren(...items);
  $("prints-key").textContent = `${past} of ${chosen.length} lines so far`;
  list.scrollTop = (list.querySelector(".current")?.offsetTop ?? 0) - 0.7 * list.clientHeight;
}
