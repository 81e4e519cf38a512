// A grid of any length that holds only the tiles near the screen.
import { Outdated } from "./api.js";
import { h, notify, reason, style } from "./dom.js";
import { placed, tile } from "./tiles.js";

export const pageSize = 120;
// Browsers cannot make an element much taller. Past this, scrolling is geared up.
const tallest = 6e6;

/**
 * @param {Results} first the first page
 * @param {(offset: number) => Promise<Results>} load
 * @param {boolean} withWords
 * @returns {{element: HTMLElement, pictures: Pictures, shown(): void, close(): void}}
 */
export function endless(first, load, withWords) {
  const element = h("div", { class: "endless" });
  /** @type {Map<number, Promise<Item[]>>} */
  const pages = new Map([[0, Promise.resolve(first.hits)]]);
  const places = new Map(first.hits.map((item, i) => [item.id, i]));
  /** @type {Map<number, HTMLElement>} */
  const tiles = new Map();
  let columns = 1,
    width = 0,
    pitch = 1,
    full = 0,
    timer = 0;

  /** @type {Pictures} */
  const pictures = {
    length: first.total,
    indexOf: (id) => places.get(id) ?? -1,
    async at(index) {
      const start = index - (index % pageSize);
      if (!pages.has(start)) {
        pages.set(
          start,
          load(start).then(
            ({ hits }) => {
              hits.forEach((item, i) => places.set(item.id, start + i));
              return hits;
            },
            (error) => {
              if (error instanceof Outdated) {
                dispatchEvent(new Event("outdated")); // a new grid takes this one's place
              } else {
                pages.delete(start);
                notify(reason(error));
              }
              return [];
            },
          ),
        );
      }
      return (await pages.get(start))?.[index - start];
    },
    reveal(index) {
      const box = tiles.get(index)?.getBoundingClientRect();
      if (box && box.top > 0 && box.bottom < innerHeight) return;
      scrollBy(
        0,
        element.getBoundingClientRect().top + (Math.floor(index / columns) * pitch - innerHeight / 3) / gear(),
      );
      draw();
    },
  };

  const gear = () => (full <= tallest ? 1 : (full - innerHeight) / (tallest - innerHeight));

  function measure() {
    const gap = withWords ? 10 : 4;
    columns = Math.max(withWords ? 2 : 3, Math.floor(element.clientWidth / (innerWidth > 2000 ? 250 : 180)));
    width = (element.clientWidth - gap * (columns - 1)) / columns;
    pitch = width * 0.75 + gap + (withWords ? 46 : 0);
    full = Math.ceil(first.total / columns) * pitch;
    style(element, { height: `${Math.min(full, tallest)}px` });
    draw();
  }

  function draw() {
    const scrolled = Math.min(Math.max(0, -element.getBoundingClientRect().top), Math.max(0, tallest - innerHeight));
    const top = scrolled * gear();
    const from = Math.max(0, Math.floor(top / pitch) - 2) * columns;
    const to = Math.min(first.total, (Math.ceil((top + innerHeight) / pitch) + 1) * columns);
    for (const [index, old] of tiles) {
      if (index < from || index >= to) {
        old.remove();
        tiles.delete(index);
      }
    }
    for (let index = from; index < to; index++) {
      const cell = tiles.get(index) ?? h("div", { class: "tile" });
      const x = columns > 1 ? ((index % columns) * (element.clientWidth - width)) / (columns - 1) : 0;
      style(cell, {
        width: `${width}px`,
        left: `${x}px`,
        top: `${Math.floor(index / columns) * pitch - top + scrolled}px`,
      });
      if (!tiles.has(index)) {
        element.insertBefore(cell, tiles.get(Math.min(...[...tiles.keys()].filter((later) => later > index))) ?? null);
        tiles.set(index, cell);
      }
      if (pages.has(index - (index % pageSize))) paint(index, cell);
    }
    // Pages that a fast scroll only passes over are never asked for.
    clearTimeout(timer);
    timer = setTimeout(() => tiles.forEach((cell, index) => paint(index, cell)), 60);
  }

  /** @param {number} index @param {HTMLElement} cell */
  async function paint(index, cell) {
    const item = cell.firstChild ? undefined : await pictures.at(index);
    if (item && !cell.firstChild)
      cell.append(...tile(item, index, pictures, withWords ? placed : undefined).childNodes);
  }

  const sizes = new ResizeObserver(() => requestAnimationFrame(measure));
  return {
    element,
    pictures,
    shown() {
      measure();
      sizes.observe(/** @type {Element} */ (element.parentElement));
      addEventListener("scroll", draw, { passive: true });
    },
    close() {
      clearTimeout(timer);
      sizes.disconnect();
      removeEventListener("scroll", draw);
    },
  };
}
