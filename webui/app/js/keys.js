// The keyboard, outside the viewer.
import { live } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { toggleFilters } from "./filters.js";
import { keyed } from "./route.js";
import { clear, selecting } from "./selection.js";

const help = [
  ["/", "Search"],
  ["Arrows", "Move among cards and pictures"],
  ["Enter", "Open"],
  ["U", "Up a level"],
  ["[  ]", "Previous and next group"],
  ["T  G  M", "Tree, grid and map"],
  ["F", "Filters"],
  ["X", "Select; with Shift, a range"],
  ["E", "Go to the selection's downloads"],
  ["+  −  0", "Zoom in the viewer"],
  ["Esc", "Close, or clear the selection"],
  ['"red panda"', "A phrase"],
  ["pand*", "Words that start so"],
  ["tag:cat", "In one field or column"],
  ["-night", "Without a word"],
];

export function showHelp() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("help"));
  fill(
    dialog,
    h("h2", {}, "Keys and search"),
    h(
      "dl",
      {},
      help.flatMap(([key, what]) => [h("dt", {}, key), h("dd", {}, what)]),
    ),
    h("button", { class: "button", onclick: () => dialog.close() }, "Close"),
  ).showModal();
}

const targets = "main :is(.card > a, a.shot, a.cell)";

/** Moves the focus along a row, or to the nearest thing above or below. @param {string} key */
function move(key) {
  const all = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(targets)]);
  const at = all.findIndex((element) => element === document.activeElement);
  if (at < 0) return all.find((element) => element.getBoundingClientRect().top > 0)?.focus();
  if (key === "ArrowLeft" || key === "ArrowRight") return all[at + (key === "ArrowLeft" ? -1 : 1)]?.focus();
  const from = all[at].getBoundingClientRect();
  const costs = all.map((element) => {
    const to = element.getBoundingClientRect(),
      gap = key === "ArrowDown" ? to.top - from.bottom : from.top - to.bottom;
    return gap < -4 ? Infinity : 4 * gap + Math.abs(to.left + to.right - from.left - from.right) / 2;
  });
  if (Math.min(...costs) < Infinity) all[costs.indexOf(Math.min(...costs))].focus();
}

/** @param {string} selector @returns {HTMLElement | null} */
const find = (selector) => document.querySelector(selector);

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const typing = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || find("dialog[open]")) return;
  /** @type {Record<string, () => unknown>} */
  const actions = {
    "/": () => byId("query").focus(),
    "?": showHelp,
    f: () => live && toggleFilters(),
    u: () => find("[data-up]")?.click(),
    "[": () => keyed("left")?.click(),
    "]": () => keyed("right")?.click(),
    t: () => keyed("view-tree")?.click(),
    g: () => keyed("view-all")?.click(),
    m: () => keyed("view-map")?.click(),
    x: () =>
      find(":is(.tile, .card):focus-within > .pick")?.dispatchEvent(
        new MouseEvent("click", { shiftKey: event.shiftKey }),
      ),
    e: () => find("#selection button")?.focus(),
    escape: () => selecting() && clear(),
  };
  const action =
    event.key.startsWith("Arrow") && find(targets) ? () => move(event.key) : actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}
