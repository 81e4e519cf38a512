"""The entity-clustering paper's comparisons, by the protocol in the shared data's README."""

from __future__ import annotations

import json
import re
import warnings
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import AffinityPropagation, AgglomerativeClustering
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.pairwise import cosine_similarity

import result_pages
from datasets import COREL5K
from harness import ROOT, WORK, binary, espalier, publish, timed
from result_pages import Page
from scores import purity

KB = WORK / "kb"
MEASURES = ["purity", "F1", "NMI", "ARI"]
Method = Callable[[Page], dict[str, Any]]  # gives each result's group


def score(pages: list[Page], method: Method) -> list[float]:
    def one(page: Page) -> list[float]:
        groups = method(page)
        truth, got = list(page.meanings.values()), [str(groups[result]) for result in page.meanings]
        p, inverse = purity(truth, got), purity(got, truth)
        return [
            p,
            2 * p * inverse / (p + inverse),
            normalized_mutual_info_score(truth, got),
            adjusted_rand_score(truth, got),
        ]

    with ThreadPoolExecutor(2) as pool:
        return [float(x) for x in np.mean(list(pool.map(one, pages)), axis=0)]


def groups_of(page: Page, *flags: object) -> Any:
    path = WORK / f"results-{id(page)}.jsonl"
    path.write_text("".join(json.dumps(result) + "\n" for result in page.results))
    groups = espalier("group", path, "--query", page.query, *flags)["groups"]
    path.unlink()
    return groups


def ours(*flags: object) -> Method:
    return lambda page: {result: i for i, group in enumerate(groups_of(page, *flags)) for result in group["ids"]}


def link(texts: list[str], *flags: object) -> list[list[Any]]:
    """Link texts in one run, each kept from the next by more than a window of one name."""
    gap, path = "\n" + "Europe; " * 9 + "\n", WORK / "link.txt"
    path.write_text(gap.join(texts))
    mentions = json.loads(
        timed("sh", "-c", 'exec "$@" <"$0"', path, binary(), "kb", "link", "--json", "--kb", KB, *flags).stdout
    )["mentions"]
    starts = np.cumsum([0] + [len(text.encode()) + len(gap) for text in texts])
    found: list[list[Any]] = [[] for _ in texts]
    for m in mentions:
        i = int(np.searchsorted(starts, m["start"], "right")) - 1
        if m["start"] < starts[i + 1] - len(gap):
            found[i].append(m | {"start": m["start"] - starts[i], "end": m["end"] - starts[i]})
    return found


def baselines(pages: list[Page]) -> dict[str, Method]:
    """scikit-learn's algorithms. Each threshold is the best on the first ten queries."""
    texts = {r["id"]: r["title"] + ". " + r["text"] for page in pages for r in page.results}
    mentions = dict(zip(texts, link(list(texts.values())), strict=True))

    def counted(page: Page, units: str) -> Any:
        if units in ("words", "topics"):
            counter = (TfidfVectorizer if units == "words" else CountVectorizer)(stop_words="english")
            x = counter.fit_transform(texts[r["id"]] for r in page.results)
            return x if units == "words" else LatentDirichletAllocation(20, random_state=0, max_iter=5).fit_transform(x)
        found = (
            [m[units].lower() for m in mentions[r["id"]] if m["text"].lower() not in page.query.lower()]
            for r in page.results
        )
        return TfidfVectorizer(analyzer=list).fit_transform(found)

    def named(page: Page, labels: Any) -> dict[str, Any]:
        return {r["id"]: label for r, label in zip(page.results, labels, strict=True)}

    def hac(units: str) -> Method:
        apart = {page.query: 1 - cosine_similarity(counted(page, units)) for page in pages}

        def at(cosine: float) -> Method:
            return lambda page: named(
                page,
                AgglomerativeClustering(
                    None, metric="precomputed", linkage="average", distance_threshold=1 - cosine
                ).fit_predict(apart[page.query]),
            )

        return max(
            (at(cosine) for cosine in (0.02, 0.04, 0.07, 0.15, 0.5)), key=lambda method: score(pages[:10], method)[2]
        )

    def affinity(page: Page) -> dict[str, Any]:
        alike = cosine_similarity(counted(page, "concept"))
        return named(
            page,
            AffinityPropagation(affinity="precomputed", preference=alike.mean(), random_state=0).fit_predict(alike),
        )

    return {
        "everything in one group": lambda page: defaultdict(int),
        "everything alone": lambda page: named(page, range(len(page.results))),
        "HAC on words": hac("words"),
        "HAC on phrases": hac("text"),
        "HAC on concepts": hac("concept"),
        "HAC on LDA topics": hac("topics"),
        "affinity propagation on concepts": affinity,
    }


def lingo(pages: list[Page]) -> tuple[Method, float]:
    """Run Carrot2's Lingo. A result in several groups counts for the first, and one in none stays alone."""
    home, jars, path = ROOT / "bench" / "lingo", WORK / "jars", WORK / "lingo.txt"
    timed("mvn", "-q", "-f", home / "pom.xml", "dependency:copy-dependencies", f"-DoutputDirectory={jars}")
    path.write_text(
        "\n\n".join("\n".join([page.query, *(r["title"] + "\t" + r["text"] for r in page.results)]) for page in pages)
    )
    *lines, milliseconds = timed("java", "-cp", f"{jars}/*", home / "Lingo.java", path).stdout.splitlines()
    first = {
        page.query: {n: i for i, group in reversed(list(enumerate(json.loads(line)))) for n in group}
        for page, line in zip(pages, lines, strict=True)
    }
    return lambda page: {r["id"]: first[page.query].get(n, -1 - n) for n, r in enumerate(page.results)}, float(
        milliseconds
    )


def senses() -> list[list[object]]:
    """Score the ambiguous word's link. A sense is right if it has the gold title, less any brackets and full stops."""
    rows: list[list[object]] = []
    cases = [case for word in result_pages.WORDS for case in result_pages.senses(word)]
    for name, flags in ("by co-occurrence", []), ("commonest sense", ["--commonest"]):
        right = defaultdict(list)
        for (place, text, gold), found in zip(cases, link([case[1] for case in cases], *flags), strict=True):
            start = len(" ".join([*text.split()[:place], ""]).encode())
            chosen = [re.sub(r"[\W_]", "", m["concept"].lower()) for m in found if m["start"] <= start < m["end"]]
            right[gold].append(chosen == [re.sub(r"[\W_]", "", gold)])
        rows.append([name, float(np.mean([np.mean(hits) for hits in right.values()]))])
    return rows


def on_pictures() -> list[list[object]]:
    index, rows = WORK / "index-keywords", []
    espalier("build", COREL5K / "keywords.tsv", "--index", index, "--path-text=false", "--text-weight", 0.5)
    found = {
        word: espalier("search", word, "--group", "--limit", 200, "--index", index) for word in ("water", "sky", "tree")
    }
    for word, results in found.items():
        page = Page(word, [], {hit["id"]: Path(hit["source"]).parent.name for hit in results["hits"]})
        rows.append(
            [
                word,
                *score(
                    [page], lambda p: {r: i for i, group in enumerate(found[p.query]["groups"]) for r in group["ids"]}
                ),
            ]
        )
    return rows


def main() -> None:
    warnings.simplefilter("ignore")  # affinity propagation does not always settle
    if not KB.exists():
        espalier("kb", "build", result_pages.TEXT / "wikipedia" / "enwiki-sample.xml.bz2", "--out", KB)
    pages, kb = result_pages.ambient(), ("--kb", KB)
    by_lingo, lingo_ms = lingo(pages)
    methods = {
        "**Espalier, with the sample knowledge base**": ours(*kb),
        "**Espalier, with none**": ours(),
        "TSC as in the paper": ours(*kb, "--paper"),
        "HAC_CC as in the paper": ours(*kb, "--paper", "--stages", "text"),
        "Espalier on words only": ours("--units", "words"),
        "Espalier on phrases only": ours(*kb, "--units", "phrases"),
        "Espalier on concepts only": ours(*kb, "--units", "concepts"),
        "Carrot2's Lingo": by_lingo,
    } | baselines(pages)
    publish(
        "entities.md",
        "ambient",
        ["AMBIENT", *MEASURES],
        [[name, *score(pages, method)] for name, method in methods.items()],
    )
    stages = ["meta", "text", "meta,text", "text,expansion", "meta,expansion", "meta,text,expansion"]
    publish(
        "entities.md", "stages", ["stages", *MEASURES], [[s, *score(pages, ours(*kb, "--stages", s))] for s in stages]
    )
    publish(
        "entities.md",
        "thresholds",
        ["threshold", *MEASURES],
        [[str(t), *score(pages, ours(*kb, "--threshold", t))] for t in (0.03, 0.05, 0.07, 0.1, 0.15, 0.25)],
    )
    people = [result_pages.namesakes(seed) for seed in range(10, 18)]
    others = {
        "AMBIENT's queries of several words": [page for page in pages if " " in page.query],
        "AMBIENT 11-44, cut to 2 or 3 meanings": [
            result_pages.few_meanings(page, 2 + i % 2) for i, page in enumerate(pages[10:])
        ],
        "CoarseWSD's sentences, 4 other words": [result_pages.sentences(word) for word in result_pages.WORDS[4:]],
    }
    rows = [[name, *score(some, ours(*kb))] for name, some in others.items()]
    rows += [
        [f"namesakes, `--context {c}`", *score(people, ours(*kb, "--context", c))] for c in ("query", "picture", "page")
    ]
    publish("entities.md", "pages", ["pages", *MEASURES], rows)
    publish("entities.md", "pictures", ["Corel-5K, 200 hits", *MEASURES], on_pictures())
    publish("entities.md", "senses", ["linking", "accuracy, mean over senses"], senses())
    report = timed(
        "go", "test", "-C", ROOT, "-run", "-", "-bench", ".", "./index/entity", env={"ESPALIER_BENCH_KB": str(KB)}
    ).stdout
    page_ms, rate = (float(re.findall(rf"([\d.]+) {unit}", report)[0]) for unit in ("ms/page", "MB/s"))
    speeds = [[f"{page_ms:.1f} ms", f"{lingo_ms:.1f} ms", f"{lingo_ms / page_ms:.1f}", f"{rate:.1f} MB/s"]]
    publish("entities.md", "speed", ["100 stored hits", "warm Lingo", "ratio", "linking, one core"], speeds)
    publish(
        "entities.md",
        "labels",
        ["query", "its largest groups"],
        [
            [page.query, "<br>".join(", ".join(g["concepts"]) for g in groups_of(page, *kb)[:2])]
            for page in pages[10:20]
        ],
    )


if __name__ == "__main__":
    main()
