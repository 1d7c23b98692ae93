"""KEGG's module definitions and their copies, worked out without any of musicc's code."""

import csv
from collections.abc import Mapping
from pathlib import Path

DEFINITIONS = Path(__file__).resolve().parent.parent / "musicc-analysis" / "data" / "modules.tsv"

# A KO, or the sign that joins some parts.
Part = str | tuple[str, list["Part"]]


def copies_of(part: Part, copies: Mapping[str, float]) -> float:
    """The least of its steps; or the sum of its alternatives, up to any KO that they all need."""
    if isinstance(part, str):
        return copies.get(part, 0.0)
    inner = [copies_of(one, copies) for one in part[1]]
    if part[0] != ",":
        return min(inner)
    return min([sum(inner), *(copies.get(ko, 0.0) for ko in needed(part))])


def needed(part: Part) -> set[str]:
    """The KOs that every way through a part needs."""
    if isinstance(part, str):
        return {part}
    return (set.intersection if part[0] == "," else set.union)(*map(needed, part[1]))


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
