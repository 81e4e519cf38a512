// Turns the address into a view, and keeps the user's place across changes.
import { get, live, Outdated } from "./api.js";
import { building } from "./building.js";
import { byId, fill, h, notify, reason, state, style } from "./dom.js";
import { showFilters } from "./filters.js";
import { onKey } from "./keys.js";
import { level } from "./level.js";
import { duplicates, similar, skipped } from "./lists.js";
import { current, focusKey, go, keyed } from "./route.js";
import { showQuery, startSearchBox } from "./searchbox.js";
import { forgetAnchor } from "./selection.js";
import { startToolbar } from "./toolbar.js";
import { syncViewer } from "./viewer.js";

/** @type {Record<string, (route: import("./route.js").Route, info: Info) => Promise<View>>} */
const views = { n: level, similar, duplicates, skipped };
const main = byId("view");
/** @type {Info | undefined} */
let info;
/** @type {View | undefined} */
let view;
let shownAddress = "",
  shownNode = "",
  turn = 0;

/** @param {import("./route.js").Route} route @returns {Promise<View>} */
async function make(route) {
  try {
    info ??= /** @type {Info} */ (await get("info"));
    byId("name").textContent = info.name || "Espalier";
    if (!Object.hasOwn(views, route.kind)) throw new Error("There is no such page.");
    return info.generation ? await views[route.kind](route, info) : building(info);
  } catch (error) {
    if (error instanceof Outdated) return fromTheStart();
    const again = h("button", { class: "button", onclick: () => render(true) }, "Try again");
    return {
      title: "Error",
      content: [
        state(
          "This cannot be shown",
          h("p", { role: "alert" }, reason(error)),
          h("div", { class: "controls" }, again, h("a", { class: "button", href: "#/" }, "All pictures")),
        ),
      ],
    };
  }
}

/** Shows a list's first page in place of a later one, which no longer follows on. */
function fromTheStart() {
  info = undefined;
  notify("The collection has changed, so this list starts again.");
  history.replaceState({}, "", current().link({ offset: null }));
  return make(current());
}

/** Shows the same place in the collection as it now is. */
function catchUp() {
  info = undefined;
  notify("The collection has changed.");
  render(true);
}

/** @param {import("./route.js").Route} route */
const addressOf = (route) => route.link({ at: route.get("at") });

async function render(again = false) {
  const route = current(),
    address = addressOf(route),
    mine = ++turn;
  showQuery(route.get("q"));
  // Opening and closing the viewer leaves the view beneath it alone.
  const underViewer = route.get("item") && route.link() === shownAddress.replace(/[?&]at=\w+/, "");
  if (again || (address !== shownAddress && !underViewer)) {
    main.setAttribute("aria-busy", "true");
    showFilters();
    const next = await make(route);
    if (mine !== turn) return;
    swap(next, route, again);
    shownAddress = addressOf(current());
  }
  main.removeAttribute("aria-busy");
  syncViewer(view?.pictures);
}

/** @param {View} next @param {import("./route.js").Route} route @param {boolean} inPlace */
function swap(next, route, inPlace) {
  const inMain = main.contains(document.activeElement) || document.activeElement === document.body;
  const saved = inPlace ? { scroll: scrollY, focus: focusKey() } : (history.state ?? {});
  const held = focusKey(),
    from = keyed(route.id)?.getBoundingClientRect(),
    left = shownNode;
  view?.close?.();
  [view, shownNode] = [next, route.id];
  forgetAnchor();
  document.title = `${next.title} · ${info?.name || "Espalier"}`;
  fill(main, next.content);
  next.shown?.();
  scrollTo(0, saved.scroll ?? 0);
  dispatchEvent(new Event("scroll"));
  // A level grows out of the card that opened it, and shrinks back on the way up.
  const body = main.children[1],
    origin = from ?? keyed(left)?.getBoundingClientRect();
  if (origin && left !== route.id && body instanceof HTMLElement) {
    const box = body.getBoundingClientRect();
    style(body, {
      "--from": from ? 0.94 : 1.04,
      "transform-origin": `${origin.x + origin.width / 2 - box.x}px ${origin.y + origin.height / 2 - box.y}px`,
    });
    body.classList.add("arriving");
  }
  const wanted = [saved.focus, route.get("at"), left !== route.id && left, held].filter(Boolean);
  const place = () =>
    wanted
      .map(keyed)
      .find(Boolean)
      ?.focus({ preventScroll: saved.scroll !== undefined });
  if (!inMain || route.get("item") || !left) return void (route.get("at") && place());
  main.focus({ preventScroll: true });
  place();
  // An endless grid fills a moment later.
  if (saved.focus) setTimeout(() => document.activeElement === main && place(), 250);
}

/** Follows a build: its progress at first, and later each new generation. */
async function watch() {
  /** @type {Info | undefined} */
  const latest = document.hidden ? undefined : await get("info").catch(() => undefined);
  const was = info?.generation;
  if (latest && (latest.revision !== info?.revision || !was)) {
    info = latest;
    if (was)
      notify("The collection has changed. ", h("button", { class: "button", onclick: () => render(true) }, "Show it"));
    else await render(true);
  }
  setTimeout(watch, info?.generation ? 15000 : 700);
}

history.scrollRestoration = "manual";
addEventListener("route", () => render());
addEventListener("popstate", () => render());
addEventListener("outdated", catchUp);
addEventListener("keydown", onKey);
addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[href^='#']");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const replace = link.hasAttribute("data-replace");
  go(link.getAttribute("href") ?? "", { replace, state: link.matches(".shot") && !replace ? { over: true } : {} });
});
startToolbar();
startSearchBox();
await render();
if (live) setTimeout(watch, 700);
