"""KEGG's module definitions under any rule, worked out without any of musicc's code."""

import csv
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median, quantiles

DEFINITIONS = Path(__file__).resolve().parent.parent / "musicc-analysis" / "data" / "modules.tsv"

# A KO, or the sign that joins some parts.
Part = str | tuple[str, list["Part"]]
Join = Callable[[list[float]], float]


@dataclass(frozen=True)
class Rule:
    steps: Join
    complexes: Join
    alternatives: Join
    # Whether alternatives have no more copies than a KO that they all need.
    caps: bool = False

    def value(self, part: Part, copies: Mapping[str, float]) -> float:
        if isinstance(part, str):
            return copies.get(part, 0.0)
        join = {" ": self.steps, "+": self.complexes, ",": self.alternatives}[part[0]]
        value = join([self.value(inner, copies) for inner in part[1]])
        shared = needed(part) if self.caps and part[0] == "," else set()
        return min([value, *(copies.get(ko, 0.0) for ko in shared)])


def needed(part: Part) -> set[str]:
    """The KOs that every way through a part needs."""
    if isinstance(part, str):
        return {part}
    return (set.intersection if part[0] == "," else set.union)(*map(needed, part[1]))


def lower_quartile(values: list[float]) -> float:
    return quantiles(values, n=4, method="inclusive")[0]


def independent(values: list[float]) -> float:
    """As if genomes had each step by a chance of its own."""
    least, *others = sorted(values)
    return least * math.prod(min(1.0, value) for value in others)


CHOSEN = Rule(min, min, sum, caps=True)
RULES = {
    "**Least step, sum of alternatives**": CHOSEN,
    "Least step, best alternative": Rule(min, min, max),
    "Least step, median within a complex": Rule(min, median, sum),
    "Steps as independent chances": Rule(independent, min, sum),
    "Lower quartile of steps": Rule(lower_quartile, lower_quartile, sum),
    "Median of steps": Rule(median, median, sum),
    "Mean of steps": Rule(fmean, fmean, sum),
}


def split(text: str, sign: str) -> list[str]:
    """The pieces between the signs that stand outside brackets."""
    pieces, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == sign and depth == 0:
            pieces.append("")
        else:
            pieces[-1] += character
    return pieces


def parse(text: str, definitions: Mapping[str, str], signs: str = " ,+") -> Part | None:
    for sign in signs:
        if len(pieces := split(text, sign)) > 1:
            parts = [part for piece in pieces if (part := parse(piece, definitions, signs))]
            return (sign, parts) if len(parts) > 1 else next(iter(parts), None)
    required = split(text, "-")[0]
    if required.startswith("("):
        return parse(required[1:-1], definitions, ", +")
    if required in definitions:
        return parse(definitions[required], definitions)
    return required or None


def builtin() -> dict[str, Part]:
    with DEFINITIONS.open() as lines:
        texts = {row["module"]: row["definition"] for row in csv.DictReader(lines, delimiter="\t")}
    return {module: part for module, text in texts.items() if (part := parse(text, texts))}
