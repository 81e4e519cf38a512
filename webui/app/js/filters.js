// The panel of facets and the date histogram.
import { get, plus } from "./api.js";
import { byId, count, fill, h, reason } from "./dom.js";
import { current, focusKey, go, keyed } from "./route.js";

/** @typedef {import("./route.js").Route} Route */

/** Fields that show all their values. @type {Set<string>} */
const opened = new Set();
let turn = 0;

export function toggleFilters() {
  const panel = byId("filters");
  panel.hidden = !panel.hidden;
  document.getElementById("filters-button")?.setAttribute("aria-pressed", String(!panel.hidden));
  showFilters();
}

export async function showFilters() {
  const panel = byId("filters"),
    route = current(),
    mine = ++turn;
  if (panel.hidden) return;
  if (route.kind !== "n")
    return void fill(panel, h("p", { class: "soft" }, "Filters apply to the tree and to search."));
  try {
    /** @type {Facets} */
    const facets = await get("facets", plus(route.match, { in: route.id, limit: "100" }));
    if (mine !== turn) return;
    const focus = panel.contains(document.activeElement) && focusKey();
    fill(
      panel,
      facets.dates.length > 0 && dates(route, facets.dates),
      facets.fields.map((facet) => field(route, facet.field, facet.values)),
    );
    if (!panel.firstChild) fill(panel, h("p", { class: "soft" }, "Nothing to filter."));
    if (focus) keyed(focus)?.focus();
  } catch (error) {
    fill(panel, h("p", { class: "soft" }, reason(error)));
  }
}

/** @param {Route} route @param {string} name @param {Count[]} values */
function field(route, name, values) {
  const wheres = route.params.getAll("where");
  const shown = values.filter(({ value }, i) => opened.has(name) || i < 6 || wheres.includes(`${name}=${value}`));
  return h(
    "section",
    {},
    h("h2", {}, name),
    shown.map(({ value, count: n }) => {
      const where = `${name}=${value}`,
        on = wheres.includes(where);
      const toggle = () =>
        go(route.link({ where: on ? wheres.filter((other) => other !== where) : [...wheres, where], offset: null }));
      return h(
        "label",
        { title: value },
        h("input", { type: "checkbox", checked: on, "data-key": where, onchange: toggle }),
        h("span", { class: "line" }, value),
        h("span", { class: "soft" }, count(n)),
      );
    }),
    values.length > 6 &&
      h(
        "button",
        {
          class: "button quiet",
          "data-key": `more ${name}`,
          onclick: () => {
            if (!opened.delete(name)) opened.add(name);
            showFilters();
          },
        },
        opened.has(name) ? "Fewer" : "More",
      ),
  );
}

/** @param {Route} route @param {Period[]} periods */
function dates(route, periods) {
  const most = Math.max(...periods.map((period) => period.count));
  // Dates of any precision sort as text; "~" comes after every finer part.
  const bars = periods.map((period) =>
    h("i", {
      class: `${period.to}~` < route.get("from") || period.from > `${route.get("to")}~` ? "out" : "",
      title: `${period.from}: ${count(period.count)}`,
      style: { height: `${period.count && 4 + (96 * period.count) / most}%` },
    }),
  );
  let start = -1;
  /** @param {PointerEvent} event */
  const under = (event) => {
    const box = chart.getBoundingClientRect();
    return Math.max(
      0,
      Math.min(periods.length - 1, Math.floor(((event.clientX - box.left) / box.width) * periods.length)),
    );
  };
  /** @param {PointerEvent} event */
  const span = (event) => [start, under(event)].sort((a, b) => a - b);
  const chart = h(
    "div",
    {
      class: "histogram",
      role: "img",
      "aria-label": "Pictures by date. Drag over it, or type dates below.",
      onpointerdown: (/** @type {PointerEvent} */ event) => {
        start = under(event);
        chart.setPointerCapture(event.pointerId);
      },
      onpointermove: (/** @type {PointerEvent} */ event) => {
        const [first, last] = span(event);
        if (start >= 0) bars.forEach((bar, i) => bar.classList.toggle("out", i < first || i > last));
      },
      onpointerup: (/** @type {PointerEvent} */ event) => {
        const [first, last] = span(event);
        if (start >= 0) go(route.link({ from: periods[first].from, to: periods[last].to }));
        start = -1;
      },
    },
    bars,
  );
  /** @param {"from" | "to"} bound @param {string} placeholder */
  const input = (bound, placeholder) => {
    const box = h("input", {
      value: route.get(bound),
      placeholder,
      "aria-label": `Date ${bound}`,
      "data-key": bound,
      onchange: () => go(current().link({ [bound]: box.value.trim() })),
    });
    return box;
  };
  return h(
    "section",
    {},
    h("h2", {}, "Date"),
    chart,
    h("div", { class: "dates" }, input("from", periods[0].from), input("to", periods[periods.length - 1].to)),
  );
}
