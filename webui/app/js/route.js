// All that is on the page is in the address: #/KIND/ID?parameters.

export class Route {
  /** @param {string} hash */
  constructor(hash) {
    const [path, ...rest] = hash.replace(/^#\/?/, "").split("?");
    const [kind, id] = path.split("/");
    this.kind = kind || "n";
    this.id = id || "root";
    this.params = new URLSearchParams(rest.join("?"));
  }

  /** @param {string} name */
  get(name) {
    return this.params.get(name) ?? "";
  }

  /** tree, all or map. A search opens on its results. */
  get view() {
    return this.get("view") || (this.get("q") ? "all" : "tree");
  }

  /** The parameters that decide which pictures match. */
  get match() {
    return new URLSearchParams(
      [...this.params].filter(([name]) => ["q", "where", "from", "to", "mode"].includes(name)),
    );
  }

  /**
   * Returns the address of this route with some changes. The viewer closes.
   * @param {Record<string, string | string[] | null>} changes `node` moves in the tree
   */
  link(changes = {}) {
    const { node, ...rest } = changes;
    const params = new URLSearchParams(this.params);
    for (const [name, value] of Object.entries({ item: null, at: null, ...rest })) {
      params.delete(name);
      for (const one of [value ?? []].flat()) if (one) params.append(name, one);
    }
    return `#/${node ? `n/${node}` : `${this.kind}/${this.id}`}${params.size ? `?${params}` : ""}`;
  }
}

export const current = () => new Route(location.hash);

/** @param {string} hash @param {{replace?: boolean, state?: object}} [how] */
export function go(hash, { replace = false, state = {} } = {}) {
  if (replace || hash === location.hash) {
    history.replaceState({ ...history.state, ...state }, "", hash);
  } else {
    history.replaceState({ ...history.state, scroll: scrollY, focus: focusKey() }, "");
    history.pushState(state, "", hash);
  }
  dispatchEvent(new Event("route"));
}

/** Names the focused element in a way that outlasts a new rendering. */
export const focusKey = () => document.activeElement?.getAttribute("data-key") ?? "";

/** @param {string} key @returns {HTMLElement | null} */
export const keyed = (key) => document.querySelector(`:is(main, aside) [data-key="${CSS.escape(key)}"]`);

/** The address of a picture in its leaf. @param {Item} item */
export const inTree = (item) => `#/n/${item.node}?at=${item.id}`;

/** A phrase for the search box. @param {string} text */
export const phrase = (text) => (/^[\p{L}\p{N}]+$/u.test(text) ? text : `"${text.replaceAll('"', " ")}"`);
