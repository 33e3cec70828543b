// What a click in the diagram selects: the nearest thing that was drawn, within a fingertip of it.

const REACH = 14;
const GLYPH = 7; // a mark counts as a disc of this radius, and so wins over the arrows that meet it

class Targets {
  all = [];

  mark(moment, x, y) {
    this.all.push((px, py) => ({ moment, distance: Math.hypot(px - x, py - y) - GLYPH }));
  }

  // An arrow's tail selects the sending, and its head the arrival or the loss.
  arrow({ sent, ended }, x1, y1, x2, y2) {
    const [dx, dy] = [x2 - x1, y2 - y1];
    this.all.push((px, py) => {
      const along = clamp(((px - x1) * dx + (py - y1) * dy) / (dx * dx + dy * dy || 1), 0, 1);
      return { moment: along < 0.5 || ended === NONE ? sent : ended, distance: Math.hypot(px - x1 - along * dx, py - y1 - along * dy) };
    });
  }

  label(moment, { left, right, top, bottom }) {
    this.all.push((x, y) => ({ moment, distance: left <= x && x <= right && top <= y && y <= bottom ? -1 : Infinity }));
  }

  at(x, y) {
    return this.all.map((target) => target(x, y)).filter((hit) => hit.distance <= REACH).sort((a, b) => a.distance - b.distance)[0]?.moment;
  }
}
