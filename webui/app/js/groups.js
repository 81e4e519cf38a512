// A page of hits, as one row for each entity.
import { byId, count, h } from "./dom.js";
import { go, phrase } from "./route.js";
import { pickItems } from "./selection.js";
import { listOf, placed, row } from "./tiles.js";

export const groupedHits = 200;

/** @param {import("./route.js").Route} route @param {Results} results */
export function groups(route, results) {
  const hits = new Map(results.hits.map((item) => [item.id, item]));
  const other = { concepts: [], ids: results.groups.filter((g) => g.ids.length === 1).flatMap((g) => g.ids) };
  const rows = [...results.groups.filter((g) => g.ids.length > 1), other]
    .filter((g) => g.ids.length)
    .map((g) => ({ group: g, items: g.ids.map((id) => /** @type {Item} */ (hits.get(id))) }));
  // One row of each, so that every meaning is in view. See .row in pictures.css.
  const across = Math.floor((byId("view").clientWidth * 0.95) / (Math.min(230, Math.max(106, 0.11 * innerWidth)) + 6));
  const folded = across < 5 ? 2 * across : across;
  const pictures = listOf(rows.flatMap(({ items }) => items));
  const sections = rows.map(({ group, items }) => {
    const shown = row(items.slice(0, folded), pictures, placed);
    const names = group.concepts.map((name) =>
      h(
        "a",
        {
          class: "chip",
          title: "Narrow the search",
          href: route.link({ q: `${route.get("q")} ${phrase(name)}`.trim(), offset: null }),
        },
        name,
      ),
    );
    const more = h(
      "button",
      {
        class: "button quiet",
        onclick: () => {
          shown.append(...row(items.slice(folded), pictures, placed).childNodes);
          shown.children[folded].querySelector("a")?.focus({ preventScroll: true });
          more.remove();
        },
      },
      "Show all",
    );
    return h(
      "section",
      { class: "group" },
      h(
        "div",
        { class: "controls" },
        h("h2", { class: "chips" }, names.length ? names : group === other ? "Other" : "Alike in look"),
        h("span", { class: "soft" }, count(items.length)),
        h("button", { class: "button quiet", onclick: () => pickItems(items) }, "Select"),
        items.length > folded && more,
      ),
      shown,
    );
  });
  const offset = Number(route.get("offset")),
    end = offset + results.hits.length;
  const pager =
    results.total > groupedHits &&
    h(
      "div",
      { class: "controls" },
      h("span", { class: "soft" }, `Hits ${count(offset + 1)} to ${count(end)} are grouped.`),
      offset > 0 &&
        h(
          "a",
          { class: "button", href: route.link({ offset: String(Math.max(0, offset - groupedHits)) }) },
          "Previous hits",
        ),
      end < results.total && h("a", { class: "button", href: route.link({ offset: String(end) }) }, "Next hits"),
    );
  return { content: [...sections, pager], pictures };
}

/** @param {import("./route.js").Route} route */
export function grain(route) {
  const slider = h("input", {
    type: "range",
    min: -3,
    max: 3,
    value: route.get("grain") || 0,
    "aria-label": "Coarser or finer groups",
    "data-key": "grain",
    onchange: () => go(route.link({ grain: slider.value }), { replace: true }),
  });
  return h("span", { class: "controls soft" }, "Coarser", slider, "Finer");
}
