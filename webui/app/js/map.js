// The overview: a treemap of two levels, in which area is the number of hits.
import { cover, thumb } from "./api.js";
import { picture } from "./cards.js";
import { count, fill, h } from "./dom.js";
import { layout } from "./treemap.js";

/** @typedef {import("./treemap.js").Box} Box */

/** @param {Box} box @param {Box} whole */
const placed = (box, whole) => ({
  left: `${(100 * box.x) / whole.w}%`,
  top: `${(100 * box.y) / whole.h}%`,
  width: `${(100 * box.w) / whole.w}%`,
  height: `${(100 * box.h) / whole.h}%`,
});

/**
 * @param {import("./route.js").Route} route
 * @param {TreeNode} top the node whose children and grandchildren are drawn
 * @param {string} here the node to outline
 */
export function map(route, top, here) {
  const element = h("div", { class: "map" });
  /** A group zooms in, and a leaf opens. @param {Card} card */
  const link = (card) => route.link({ node: card.id, here: null, view: card.groups ? "map" : "tree" });
  /** @param {Card[]} [cards] */
  const lit = (cards) => (cards ?? []).filter((card) => card.hits > 0);

  /** @param {Card} card @param {Box} box @param {Box} whole */
  function cell(card, box, whole) {
    const columns = Math.min(3, Math.max(1, Math.round(box.w / 85)), card.covers.length);
    const rows = Math.max(1, Math.min(3, Math.round(box.h / 70), Math.floor(card.covers.length / columns)));
    const label = `${card.label} (${count(card.hits)})`;
    return h(
      "a",
      {
        class: `cell ${card.id === here ? "here" : ""}`,
        href: link(card),
        "data-key": card.id,
        "aria-label": label,
        title: label,
        style: { ...placed(box, whole), "grid-template-columns": `repeat(${columns}, minmax(0, 1fr))` },
      },
      card.covers.slice(0, columns * rows).map((id) => picture(box.w / columns > 130 ? thumb(id) : cover(id))),
      h("b", { class: "line" }, card.label),
    );
  }

  function shown() {
    const whole = { x: 0, y: 0, w: element.clientWidth, h: element.clientHeight };
    fill(
      element,
      layout(lit(top.children), whole).map(([card, box]) => {
        const inner = { x: 0, y: 0, w: box.w, h: Math.max(1, box.h - 26) };
        return h(
          "div",
          { class: `region ${card.id === here ? "here" : ""}`, style: placed(box, whole) },
          h(
            "a",
            { href: link(card), title: `${card.label} · ${count(card.hits)}` },
            h("span", { class: "line" }, card.label),
            h("span", {}, ` · ${count(card.hits)}`),
          ),
          h(
            "div",
            {},
            layout(card.groups ? lit(card.children) : [card], inner).map(([child, part]) => cell(child, part, inner)),
          ),
        );
      }),
    );
  }
  return { element, shown };
}
