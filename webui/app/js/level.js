// A node, seen as cards, a leaf's pictures, one grid, entity groups or the map.
import { get, getPage, plus } from "./api.js";
import { cards } from "./cards.js";
import { count, h, state } from "./dom.js";
import { endless, pageSize } from "./endless.js";
import { groupedHits, groups } from "./groups.js";
import { heading } from "./heading.js";
import { map } from "./map.js";
import { justified, listOf } from "./tiles.js";

/** @param {import("./route.js").Route} route @param {Info} info @returns {Promise<View>} */
export async function level(route, info) {
  const query = route.get("q"),
    grouped = route.view === "all" && query && route.get("group");
  /** @param {Record<string, string>} more @returns {Promise<Results>} */
  const search = (more) =>
    (grouped ? getPage : get)(
      "search",
      plus(route.match, { in: route.id, sort: route.get("sort"), stacked: "1", ...more }),
    );
  /** @param {number} offset @param {string} [revision] */
  const page = (offset, revision = "") => search({ offset: String(offset), limit: String(pageSize), revision });
  /** @type {[TreeNode, Results | false]} */
  const [node, results] = await Promise.all([
    // "Show in tree" may be about a copy that its stack would hide.
    get(
      `nodes/${route.id}`,
      plus(route.match, { stacked: route.get("at") ? "" : "1", deep: route.view === "map" ? "1" : "" }),
    ),
    grouped
      ? search({ group: "entity", grain: route.get("grain"), offset: route.get("offset"), limit: String(groupedHits) })
      : route.view === "all" && page(0),
  ]);
  const total = results ? results.total : node.hits;
  const title = query || node.label,
    top = heading(route, node, info, total);
  if (total === 0) return { title, content: [top, nothing(route, results ? results.hint : undefined)] };
  if (results && grouped) {
    const { content, pictures } = groups(route, results);
    return { title, content: [top, ...content], pictures };
  }
  if (results || (!node.groups && node.hits > 1000)) {
    const first = results || (await page(0));
    const grid = endless(first, (offset) => page(offset, first.revision), query !== "");
    return { ...grid, title, content: [top, grid.element] };
  }
  if (!node.groups) {
    const pictures = listOf(node.items);
    return { title, content: [top, justified(node.items, pictures)], pictures };
  }
  if (route.view === "map") {
    const { element, shown } = map(route, node, route.get("here"));
    return { title, content: [top, element], shown };
  }
  const skipped =
    node.id === "root" &&
    !!info.skipped &&
    h("p", { class: "state" }, h("a", { href: "#/skipped" }, `${count(info.skipped, "file")} skipped`));
  return { title, content: [top, cards(route, node), skipped] };
}

/** @param {import("./route.js").Route} route @param {string} [hint] */
function nothing(route, hint) {
  if (!route.match.size)
    return state("No pictures yet", h("p", {}, "No file could be read. ", h("a", { href: "#/skipped" }, "See why")));
  return state(
    "Nothing matches",
    h("p", {}, hint ?? "Try fewer words, or lift a filter."),
    route.id !== "root" && h("a", { class: "button", href: route.link({ node: "root" }) }, "Look in all pictures"),
  );
}
