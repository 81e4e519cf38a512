// One picture, large, over the view that it was opened from.
import { get, large, live, original, preview, thumb } from "./api.js";
import { details } from "./details.js";
import { byId, fill, h, iconButton, reason, state, style } from "./dom.js";
import { current, go, keyed } from "./route.js";
import { makeStage } from "./stage.js";
import { describe } from "./tiles.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("viewer"));
const stage = makeStage(step);
const panel = h("div", { class: "details", tabindex: 0, role: "region", "aria-label": "Details" });
const previous = iconButton("left", "Previous picture", { class: "previous", onclick: () => step(-1) });
const next = iconButton("right", "Next picture", { class: "next", onclick: () => step(1) });
/** @type {Pictures | undefined} */
let pictures;
let shownId = "",
  index = -1;

stage.frame.append(
  iconButton("close", "Close", { class: "close", onclick: leave }),
  iconButton("zoom", "Zoom", { class: "zoom", onclick: stage.toggleZoom }),
  previous,
  next,
);
fill(dialog, stage.frame, panel);
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  leave();
});
addEventListener("keydown", (event) => {
  if (!dialog.open || event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLVideoElement)
    return;
  const across = { ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0,
    upward = { ArrowDown: -1, ArrowUp: 1 }[event.key] ?? 0;
  const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, 0: 0 }[event.key];
  if (factor !== undefined) stage.zoomBy(factor);
  else if (event.key === "x") panel.querySelector("button")?.click();
  else if ((across || upward) && stage.pan(across, upward)) event.preventDefault();
  else if (across) step(across);
});

function leave() {
  if (history.state?.over) history.back();
  else go(current().link(), { replace: true });
}

/** @param {number} by */
async function step(by) {
  if (!pictures || index < 0 || index + by < 0 || index + by >= pictures.length) return;
  const item = await pictures.at((index += by));
  if (item) go(current().link({ item: item.id }), { replace: true });
}

/** Shows the route's picture, or closes. @param {Pictures} [list] */
export async function syncViewer(list) {
  const id = current().get("item");
  if (!id && dialog.open) {
    dialog.close();
    fill(stage.layer);
    const last = shownId;
    if (list && list === pictures && index >= 0) list.reveal?.(index);
    setTimeout(() => keyed(last)?.focus());
  }
  if (id === shownId || !(shownId = id)) return;
  [pictures, index] = [list, list?.indexOf(id) ?? -1];
  previous.toggleAttribute("disabled", index <= 0);
  next.toggleAttribute("disabled", index < 0 || index + 1 >= (list?.length ?? 0));
  if (!dialog.open) dialog.showModal();
  try {
    /** @type {Detail} */
    const d = await get(`items/${encodeURIComponent(id)}`);
    const marks = index >= 0 ? (await list?.at(index))?.marks : undefined;
    if (id !== shownId) return;
    const hadFocus = panel.contains(document.activeElement);
    fill(panel, details(d, marks)).scrollTo(0, 0);
    if (hadFocus) panel.focus();
    show(d);
  } catch (error) {
    fill(stage.layer);
    fill(panel, state("This picture cannot be shown", h("p", {}, reason(error))));
  }
}

/** The size at which the stage shows a picture. @param {Detail} d */
function fitted(d) {
  const most = d.format === "svg" ? Infinity : Math.max(400, 2 * d.width, 2 * d.height);
  const scale = Math.min(
    Math.min(stage.frame.clientWidth, most) / d.width,
    Math.min(stage.frame.clientHeight, most) / d.height,
  );
  return `${d.width * scale}px ${d.height * scale}px`;
}

/** Whether the browser has missed a quarter turn that the index knows of. @param {HTMLImageElement} img @param {Detail} d */
function liesSideways(img, d) {
  return d.width !== d.height && img.naturalWidth === d.height && img.naturalHeight === d.width;
}

/** The thumbnail stands in until the large picture has come. @param {Detail} d */
function show(d) {
  stage.zoomBy(0);
  style(stage.layer, { "--most": d.format === "svg" ? "none" : `${Math.max(400, 2 * d.width, 2 * d.height)}px` });
  const small = h("img", { src: thumb(d.id), alt: describe(d), draggable: "false" });
  fill(stage.layer, small);
  if (d.unavailable) return;
  /** @param {string} src */
  const load = (src) => {
    const full = h("img", { src, alt: describe(d), draggable: "false" });
    // Transparency lies on the ground that thumbnails have.
    if (!["jpeg", "heic", "raw"].includes(d.format))
      style(full, { background: `linear-gradient(#eee, #eee) center / ${fitted(d)} no-repeat` });
    const hasFallback = live && src !== preview(d.id);
    full.decode().then(
      () => (hasFallback && liesSideways(full, d) ? load(preview(d.id)) : small.replaceWith(full)),
      () => hasFallback && load(preview(d.id)),
    );
  };
  if (d.kind !== "video" || !live) return load(large(d));
  const video = h("video", {
    src: `${original(d.id)}#t=${d.time ?? 0}`,
    poster: thumb(d.id),
    controls: true,
    autoplay: true,
    playsinline: true,
  });
  video.addEventListener("error", () => {
    // a codec that this browser lacks
    video.replaceWith(small);
    load(preview(d.id));
  });
  small.replaceWith(video);
}
