// Answers the API's questions from the files of a published site, fetching only what is viewed.

/** @type {Map<string, Promise<any>>} */
const files = new Map();

/** @param {string} name */
function file(name) {
  if (!files.has(name)) {
    files.set(
      name,
      fetch(`data/${name}.json`).then((response) => {
        if (response.ok) return response.json();
        files.delete(name);
        throw new Error("This page is not part of the site.");
      }),
    );
  }
  return /** @type {Promise<any>} */ (files.get(name));
}

/** @param {string} text */
function words(text) {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return plain.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ").match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Returns the words that start with a prefix, and their pictures. @param {string} prefix @returns {Promise<[string, string[]][]>} */
async function starting(prefix) {
  const name = [...new TextEncoder().encode(prefix).slice(0, 2)]
    .map((byte) => byte.toString(16).padStart(2, "0"))
    .join("");
  if (!(await file("info")).words?.includes(name)) return [];
  return Object.entries(/** @type {Record<string, string[]>} */ (await file(`words/${name}`))).filter(([word]) =>
    word.startsWith(prefix),
  );
}

/** @param {string} word */
const stem = (word) => (word.length > 3 ? word.replace(/(ing|ed|ies|es|e|y|(?<!s)s)$/, "") : word);

/** @param {string} query */
async function matches(query) {
  /** @type {string[] | undefined} */
  let ids;
  const parts = query.split(/\s+/).toSorted((a, b) => Number(a.startsWith("-")) - Number(b.startsWith("-")));
  for (const part of parts) {
    for (const word of words(part.replace(/^-?\w+:/, ""))) {
      const forms = (await starting(stem(word))).filter(
        ([form]) =>
          part.endsWith("*") ||
          form === word ||
          stem(form) === stem(word) ||
          stem(form) === word ||
          form === stem(word),
      );
      const found = new Set(forms.flatMap(([, list]) => list));
      ids = part.startsWith("-")
        ? ids?.filter((id) => !found.has(id))
        : (ids ?? [...found]).filter((id) => found.has(id));
    }
  }
  return ids ?? [];
}

/** Returns a range of a branch's pictures. @param {string} id @param {number} from @param {number} to @returns {Promise<Item[]>} */
async function range(id, from, to) {
  /** @type {TreeNode} */
  const node = await file(`nodes/${id}`);
  let end = 0;
  const parts = node.children.map((child) => {
    const start = end;
    end += child.count;
    return start < to && end > from ? range(child.id, from - start, to - start) : [];
  });
  return [...node.items.slice(Math.max(from, 0), to), ...(await Promise.all(parts)).flat()];
}

/** @param {string} path @param {URLSearchParams} params */
export async function answer(path, params) {
  const query = params.get("q") ?? "";
  if (path === "suggest") {
    const last = words(query).at(-1) ?? "";
    const found = last && query.toLowerCase().endsWith(last) ? await starting(last) : [];
    const all = found.map(([word, ids]) => ({ value: query.slice(0, -last.length) + word, count: ids.length }));
    return { suggestions: all.sort((a, b) => b.count - a.count).slice(0, 8) };
  }
  if (path !== "search") return file(path);
  const from = Number(params.get("offset")),
    to = from + Number(params.get("limit")),
    id = params.get("in") ?? "root";
  if (!query) return { total: (await file(`nodes/${id}`)).count, hits: await range(id, from, to), groups: [] };
  const ids = await matches(query);
  const hits = await Promise.all(
    ids.slice(from, to).map(async (hit) => ({ ...(await file(`items/${hit}`)), marks: words(query) })),
  );
  return { total: ids.length, hits, groups: [] };
}
