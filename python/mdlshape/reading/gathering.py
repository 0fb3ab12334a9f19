"""Gathering the parts that a file lists one by one into specimens."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from ..errors import listed, notify
from .records import Flaw, Specimen, Trace

NamedPart = tuple[str, Specimen]
"""The name of a part, and a specimen of that part alone."""


def gathered(parts: Iterable[tuple[Hashable, NamedPart]]) -> list[Specimen]:
    """Return a specimen for each key, of the parts that have it. It keeps the facts on which they agree."""
    by_key: dict[Hashable, list[NamedPart]] = {}
    for key, part in parts:
        by_key.setdefault(key, []).append(part)
    specimens = list(map(of_parts, by_key.values()))
    varying: dict[str, list[str | None]] = {}
    for specimen, own in zip(specimens, by_key.values(), strict=True):
        for title in _add_facts(specimen, own):
            varying.setdefault(title, []).append(specimen.tag.name)
    # A column that differs in most specimens tells of their parts. One that differs in few has a slip.
    for title, names in varying.items():
        if 2 * len(names) < len(specimens):
            notify(f"column {title!r} was left out, since it differs between the parts of {listed(names)}")
        for specimen in specimens:
            (specimen.tag.facts or {}).pop(title, None)
    return specimens


def of_parts(parts: Sequence[NamedPart], picked: Sequence[str] = ()) -> Specimen:
    """Return one specimen, with the first part's name and frame, and the notes of any `picked` parts."""
    first = parts[0][1]
    corner_origin = all(part.frame.corner_origin for _, part in parts)
    traces: dict[str, Trace] = {}
    for name, part in parts:
        (trace,) = part.parts.values()
        if part.frame.corner_origin and not corner_origin:
            trace = trace._replace(points=trace.points - 0.5)
        if name in traces:
            trace = trace._replace(flaw=Flaw(f"it has the part {name!r} twice", part.tag.place))
        if len(trace.points) or trace.flaw:
            traces[name] = trace
    labels = {part.tag.label for _, part in parts if part.tag.label}
    notes = dict.fromkeys(n for name, part in parts if not picked or name in picked for n in part.tag.notes)
    tag = replace(first.tag, label=labels.pop() if len(labels) == 1 else None, notes=tuple(notes))
    return Specimen(tag, traces, first.frame._replace(corner_origin=corner_origin))


def _add_facts(specimen: Specimen, parts: Sequence[NamedPart]) -> list[str]:
    """Give a specimen the facts of all its parts, and return the titles of those in which they differ."""
    facts, differing = specimen.tag.facts or {}, dict[str, None]()
    for _, part in parts:
        if part.tag.facts and part.tag.facts != facts:
            for title, fact in part.tag.facts.items():
                if facts.get(title) is None:
                    facts[title] = fact
                elif fact not in (None, facts[title]):
                    differing[title] = None
    specimen.tag.facts = facts or None
    return list(differing)
