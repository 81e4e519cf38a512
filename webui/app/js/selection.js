// What the user has picked, and the bar that takes it away.
import { live } from "./api.js";
import { byId, count, fill, h, icon, iconButton, notify, reason } from "./dom.js";
import { current } from "./route.js";

/** Picked pictures, with the nodes that each is under. @type {Map<string, string[]>} */
const ids = new Map();
/** Picked nodes. They stand for their hits under `match`. @type {Map<string, {hits: number, above: string[]}>} */
const nodes = new Map();
let match = new URLSearchParams();
let anchor = -1;

/** @param {Item} item */
export const aboveItem = (item) => ["root", ...item.branch];

/** Whether what is on show under these nodes is picked along with one of them. @param {string[]} above */
const held = (above) => above.some((id) => nodes.has(id)) && String(match) === String(current().match);

/** @param {string} key @param {string[]} above */
const pressed = (key, above) => String(ids.has(key) || nodes.has(key) || held(above));

const refuse = () => notify("This is selected with its whole group. Clear the selection to pick one by one.");

/** @param {string} key @param {string[]} above @param {string} label @param {(event: MouseEvent) => void} onclick */
export function pickButton(key, above, label, onclick) {
  return (
    live &&
    h(
      "button",
      {
        class: "pick",
        tabindex: -1,
        "data-pick": key,
        "data-above": above.join(),
        "aria-label": `Select ${label}`,
        "aria-pressed": pressed(key, above),
        onclick,
      },
      icon("check"),
    )
  );
}

/** @param {Item[]} items @param {boolean} on */
export function pickItems(items, on = !items.every((item) => ids.has(item.id))) {
  if (items.length && items.every((item) => held(aboveItem(item)))) return refuse();
  for (const item of items) {
    if (on) ids.set(item.id, aboveItem(item));
    else ids.delete(item.id);
  }
  show();
}

/** Toggles one picture, or with `range` picks all from the last one. @param {Pictures} pictures @param {number} index @param {boolean} range */
export async function pickAt(pictures, index, range) {
  const from = range && anchor >= 0 ? anchor : index;
  anchor = index;
  if (Math.abs(index - from) > 20000) return notify("That range is too long: select whole groups.");
  const items = await Promise.all(
    Array.from({ length: Math.abs(index - from) + 1 }, (_, i) => pictures.at(Math.min(from, index) + i)),
  );
  pickItems(
    items.filter((item) => item !== undefined),
    range || undefined,
  );
}

/** @param {Card} card @param {Crumb[]} path */
export function pickNode(card, path) {
  const above = path.map((crumb) => crumb.id);
  if (held(above)) return refuse();
  if (nodes.size && String(match) !== String(current().match)) {
    nodes.clear();
    notify("Groups that were selected under another search are no longer selected.");
  }
  match = current().match;
  if (!nodes.delete(card.id)) nodes.set(card.id, { hits: card.hits, above });
  show();
}

export const forgetAnchor = () => void (anchor = -1);
export const selecting = () => ids.size + nodes.size > 0;

export function clear() {
  ids.clear();
  nodes.clear();
  show();
}

/** @param {string} format */
const form = (format) =>
  new URLSearchParams([
    ...match,
    ["format", format],
    ["ids", [...ids.keys()].join()],
    ["nodes", [...nodes.keys()].join()],
  ]);

/** A form, so that the browser streams the download to disk. @param {string} format */
function download(format) {
  const inputs = [...form(format)].map(([name, value]) => h("input", { type: "hidden", name, value }));
  const sender = document.body.appendChild(h("form", { method: "post", action: "api/v1/export" }, inputs));
  sender.submit();
  sender.remove();
}

async function copyPaths() {
  try {
    const response = await fetch("api/v1/export", { method: "POST", body: form("paths") });
    if (!response.ok) throw new Error((await response.json()).error);
    if (!navigator.clipboard) return download("paths"); // only secure pages have one
    await navigator.clipboard.writeText(await response.text());
    notify("Paths copied.");
  } catch (error) {
    notify(reason(error));
  }
}

function show() {
  /** @param {string[]} above */
  const alone = (above) => !above.some((id) => nodes.has(id));
  const total =
    [...ids.values()].filter(alone).length +
    [...nodes.values()].reduce((sum, node) => sum + (alone(node.above) ? node.hits : 0), 0);
  const bar = byId("selection");
  bar.hidden = !selecting();
  document.body.classList.toggle("selecting", selecting());
  for (const button of document.querySelectorAll("[data-pick]")) {
    const above = button.getAttribute("data-above")?.split(",") ?? [];
    button.setAttribute("aria-pressed", pressed(button.getAttribute("data-pick") ?? "", above));
  }
  fill(
    bar,
    h(
      "div",
      { class: "controls" },
      h("strong", { role: "status" }, `${count(total)} selected`),
      [
        ["csv", "CSV"],
        ["jsonl", "JSON Lines"],
        ["zip", "Zip of originals"],
      ].map(([format, name]) => h("button", { class: "button", onclick: () => download(format) }, name)),
      h("button", { class: "button", onclick: copyPaths }, "Copy paths"),
      iconButton("close", "Clear the selection", { class: "quiet", onclick: clear }),
    ),
  );
}
