// Labels never overlap. The more important choose their places first, and one
// that finds no room is left out: the Events panel still tells of it.

const CHARACTER = 6.7;
const LINE = 12;

class Labels {
  taken = [];
  wishes = [];

  // Nothing right of the horizon has happened yet, so nothing there is labelled.
  constructor(width, horizon, targets) {
    Object.assign(this, { width, horizon, targets });
  }

  // reserve keeps labels off a glyph.
  reserve(x, y, radius) {
    this.taken.push({ left: x - radius, right: x + radius, top: y - radius, bottom: y + radius });
  }

  // wish asks for the first free spot. A spot is [x, y, share, room], where share is how much of
  // the text lies left of x, and room is any limit on its width. A click on the label goes to the moment, if it has one.
  wish(rank, text, style, spots, moment = NONE) {
    this.wishes.push({ rank, text: shorten(text, Math.min(48, Math.floor((this.width - GUTTER) / CHARACTER) - 2)), style, spots, moment });
  }

  draw() {
    return this.wishes.sort((a, b) => b.rank - a.rank).flatMap((wish) => this.place(wish));
  }

  place({ text: whole, style, spots, moment }) {
    for (const [x, y, share, room = Infinity] of spots) {
      const fits = Math.floor(room / CHARACTER);
      if (fits < Math.min(whole.length, 7)) continue;
      const text = shorten(whole, fits);
      const width = text.length * CHARACTER;
      if (x < GUTTER || x > Math.min(this.width, this.horizon + 9)) continue;
      const left = clamp(x - share * width, GUTTER + 2, this.width - width - 2);
      const box = { left: left - 3, right: left + width + 3, top: y - LINE / 2, bottom: y + LINE / 2 };
      const hits = (other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
      if (!this.taken.some(hits)) {
        this.taken.push(box);
        if (moment !== NONE) this.targets.label(moment, box);
        return [svg("text", { x: left, y: y + 4, class: classes("label", style) }, text)];
      }
    }
    return [];
  }
}

// around gives the spots above and below a point on a lane.
const around = (x, y) => [0.5, 0.1, 0.9].flatMap((share) => [[x, y - 15, share], [x, y + 15, share]]);

