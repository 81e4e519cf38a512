// A level of the tree, as cards.
import { cover, get, plus, thumb } from "./api.js";
import { count, h } from "./dom.js";
import { pickButton, pickNode } from "./selection.js";

/** @param {string} source */
export const picture = (source) => h("img", { src: source, alt: "", loading: "lazy", decoding: "async" });

/** @param {import("./route.js").Route} route @param {TreeNode} node */
export function cards(route, node) {
  const narrowed = route.match.size > 0;
  return h(
    "div",
    { class: "cards" },
    node.children
      .filter((child) => child.hits > 0)
      .map((child) => {
        // Only these numbers of pictures fill a mosaic.
        const covers = child.covers.slice(
          0,
          [9, 5, 3, 2, 1, 0].find((n) => n <= child.covers.length),
        );
        const mosaic = h(
          "div",
          { class: "mosaic", "data-covers": covers.length },
          covers.map((id, i) => picture(i === 0 || covers.length < 5 ? thumb(id) : cover(id))),
        );
        let timer = 0;
        const linger = () => void (timer = setTimeout(() => peek(route, child, mosaic), 450));
        const leave = () => clearTimeout(timer);
        return h(
          "div",
          { class: "card" },
          h(
            "a",
            {
              href: route.link({ node: child.id }),
              "data-key": child.id,
              title: child.label,
              onpointerenter: linger,
              onfocus: linger,
              onpointerleave: leave,
              onblur: leave,
            },
            mosaic,
            h(
              "div",
              { class: "caption" },
              h("span", { class: "label line" }, child.label),
              h(
                "span",
                { class: "soft" },
                narrowed && h("span", { class: "lit" }, count(child.hits)),
                narrowed && " of ",
                count(child.count),
              ),
            ),
          ),
          pickButton(
            child.id,
            node.path.map((crumb) => crumb.id),
            child.label,
            () => pickNode(child, node.path),
          ),
        );
      }),
  );
}

/**
 * Lays what is inside a card over its mosaic: its groups, or its pictures from end to end.
 * @param {import("./route.js").Route} route @param {Card} card @param {HTMLElement} mosaic
 */
async function peek(route, card, mosaic) {
  if (!mosaic.isConnected || mosaic.querySelector(".peek")) return;
  /** @type {TreeNode | undefined} */
  const node = await get(`nodes/${card.id}`, plus(route.match, { stacked: "1" })).catch(() => undefined);
  if (!node) return;
  const shown = Math.min(node.items.length, 20);
  const cells = node.children.length
    ? node.children
        .filter((child) => child.hits)
        .slice(0, 20)
        .map((child) => h("span", {}, picture(cover(child.covers[0])), h("b", { class: "line" }, child.label)))
    : Array.from({ length: shown }, (_, i) =>
        h("span", {}, picture(cover(node.items[Math.floor((i * node.items.length) / shown)].id))),
      );
  mosaic.append(
    h(
      "div",
      {
        class: "peek",
        "aria-hidden": "true",
        style: { "grid-template-columns": `repeat(${Math.ceil(Math.sqrt(cells.length * 1.2))}, minmax(0, 1fr))` },
      },
      cells,
    ),
  );
}
