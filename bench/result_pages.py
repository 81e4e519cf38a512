"""Pages of search results with known meanings, made from the labelled text."""

from __future__ import annotations

import bz2
import html
import json
import random
import re
from collections import Counter
from dataclasses import dataclass

from harness import DATA, WORK

TEXT = DATA / "text"


@dataclass
class Page:
    """The results of one query, and the meaning of those that have one."""

    query: str
    results: list[dict[str, str]]
    meanings: dict[str, str]


def rows(name: str) -> list[list[str]]:
    lines = (TEXT / "ambient" / name).read_text(errors="replace").split("\n")[1:]
    return [line.rstrip("\r").split("\t") for line in lines if line.strip()]


def ambient() -> list[Page]:
    """Return AMBIENT's 44 queries. Only the first ten may be tuned on."""
    pages = {number: Page(query, [], {}) for number, query in rows("topics.txt")}
    for result, url, title, snippet in (row + [""] * (4 - len(row)) for row in rows("results.txt")):
        pages[result.split(".")[0]].results.append({"id": result, "url": url, "title": title, "text": snippet})
    for meaning, result in rows("STRel.txt"):
        pages[result.split(".")[0]].meanings.setdefault(result, meaning)
    return list(pages.values())


def few_meanings(page: Page, count: int) -> Page:
    """Keep the results of a page's commonest meanings."""
    top = {meaning for meaning, _ in Counter(page.meanings.values()).most_common(count)}
    kept = {result: meaning for result, meaning in page.meanings.items() if meaning in top}
    return Page(page.query, [r for r in page.results if r["id"] in kept], kept)


def senses(word: str) -> list[tuple[int, str, str]]:
    """Return CoarseWSD's sentences for a word: its place, the sentence, and its sense."""
    folder = TEXT / "coarsewsd" / word
    names = json.loads((folder / "classes_map.txt").read_text())
    lines = [line.split("\t") for line in (folder / "test.data.txt").read_text().splitlines()]
    gold = (folder / "test.gold.txt").read_text().split()
    return [(int(place), text, names[g].split("_", 1)[1]) for (place, text), g in zip(lines, gold, strict=True)]


WORDS = sorted(p.name for p in (TEXT / "coarsewsd").glob("*/"))


def sentences(word: str) -> Page:
    """Return up to 100 sentences that hold an ambiguous word."""
    found = senses(word)
    picked = random.Random(1).sample(found, min(100, len(found)))
    return Page(
        word, [{"id": str(i), "text": s[1]} for i, s in enumerate(picked)], {str(i): s[2] for i, s in enumerate(picked)}
    )


def biographies() -> list[list[str]]:
    """Return the sentences of the sample dump's longer articles about people, all renamed Alex Morgan."""
    cache = WORK / "biographies.json"
    if not cache.exists():
        dump = bz2.decompress((TEXT / "wikipedia" / "enwiki-sample.xml.bz2").read_bytes()).decode()
        people = []
        for title, text in re.findall(r"<title>([A-Z]\w+ [A-Z]\w+)</title>.*?<text[^>]*>(.*?)</text>", dump, re.S):
            if re.search(r"\(born |\d{4}\]*\) was an? ", text[:300]):
                text = re.sub(r"\[\[(?:[^\]|]*\|)?|\]\]|'{2,}|=+[^=\n]*=+", "", html.unescape(text))
                text = text.replace(title.split()[0], "Alex").replace(title.split()[1], "Morgan")
                if len(found := [s for s in re.split(r"(?<=[a-z)]\.)\s+", text) if len(s) > 40]) >= 18:
                    people.append(found)
        cache.write_text(json.dumps(people))
    result: list[list[str]] = json.loads(cache.read_text())
    return result


def namesakes(seed: int) -> Page:
    """Return whole web pages about several people of one name.

    Each has a few sentences of one biography, in a site's menus, beside stories about others.
    """
    rng, people = random.Random(seed), biographies()
    cast = rng.sample(people, rng.choice([2, 3, 5, 8]))
    page = Page("Alex Morgan", [], {})

    def story(count: int) -> str:
        text = " ".join(rng.sample(rng.choice(people), count))
        return "<p>" + html.escape(text.replace("Alex", "").replace("Morgan", "he")) + "</p>"

    sites = [f"<div><h3>Most read</h3>{story(2)}{story(2)}</div>" for _ in range(12)]
    for i in range(60):
        who = rng.choices(range(len(cast)), [1 / (n + 1) for n in range(len(cast))])[0]
        told = [html.escape(s) for s in rng.sample(cast[who], rng.randint(4, 7))]
        path = WORK / "namesakes" / f"{seed}-{i}.html"
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            f"<meta charset=utf-8><title>Alex Morgan</title><nav>Home News Sport Contact Sign in</nav>{rng.choice(sites)}"
            f"<div><img src=p{i}.jpg alt='Alex Morgan'><p>{told[0]}</p></div><div>{story(3)}{story(3)}</div>"
            f"<div><h2>About Alex Morgan</h2><p>{' '.join(told[1:3])}</p><p>{' '.join(told[3:])}</p></div>"
        )
        page.results.append({"id": str(i), "image_url": f"p{i}.jpg", "html": str(path)})
        page.meanings[str(i)] = str(who)
    return page
