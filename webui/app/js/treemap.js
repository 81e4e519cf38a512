// Divides a box among cards by their hits. Unlike a squarified map it keeps their order, so that neighbours stay alike.

/** @typedef {{x: number, y: number, w: number, h: number}} Box */
/** @typedef {[Card, Box][]} Layout */
/** @typedef {{at: number, sideBySide: boolean}} Cut the cards before `at` go left of the others, or above them */

/** The width over the height that suits a label and a few pictures. */
const idealShape = 1.3;
/** With more cards than this, trying every cut would be slow. */
const maxCardsToSearch = 16;

/**
 * Groups differ greatly in size, so halving alone leaves the small ones as slivers. This takes
 * the cut whose two sides, if they were halved from there on, would have the best shapes.
 * @param {Card[]} cards @param {Box} box @returns {Layout}
 */
export function layout(cards, box) {
  if (cards.length < 2) return halved(cards, box);
  let best = middleCut(cards, box);
  let least = Infinity;
  for (let at = 1; at < cards.length && cards.length <= maxCardsToSearch; at++) {
    for (const sideBySide of [true, false]) {
      const cost = distortion(divide(cards, box, { at, sideBySide }, halved));
      if (cost < least) {
        best = { at, sideBySide };
        least = cost;
      }
    }
  }
  return divide(cards, box, best, layout);
}

/** @param {Card[]} cards @param {Box} box @returns {Layout} */
function halved(cards, box) {
  if (cards.length < 2) return cards.map((card) => [card, box]);
  return divide(cards, box, middleCut(cards, box), halved);
}

/** @param {Card[]} cards */
const weight = (cards) => cards.reduce((sum, card) => sum + card.hits, 0);

/** @param {Card[]} cards @param {Box} box @returns {Cut} */
function middleCut(cards, box) {
  const half = weight(cards) / 2;
  let at = 1;
  let before = cards[0].hits;
  while (at < cards.length - 1 && before + cards[at].hits / 2 < half) {
    before += cards[at].hits;
    at++;
  }
  return { at, sideBySide: box.w > box.h * idealShape };
}

/** @param {Card[]} cards @param {Box} box @param {Cut} cut @param {typeof layout} layOutSide @returns {Layout} */
function divide(cards, box, cut, layOutSide) {
  const before = cards.slice(0, cut.at);
  const share = weight(before) / weight(cards);
  const first = cut.sideBySide ? { ...box, w: box.w * share } : { ...box, h: box.h * share };
  const second = cut.sideBySide
    ? { ...box, x: box.x + first.w, w: box.w - first.w }
    : { ...box, y: box.y + first.h, h: box.h - first.h };
  return [...layOutSide(before, first), ...layOutSide(cards.slice(cut.at), second)];
}

/** Sums how many times too wide or too tall each box is. @param {Layout} boxes */
function distortion(boxes) {
  const shapes = boxes.map(([, box]) => box.w / box.h / idealShape);
  return shapes.reduce((sum, shape) => sum + Math.max(shape, 1 / shape), 0);
}
