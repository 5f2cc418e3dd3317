"""Write pages as one Markdown file, for a model card. It has no excerpts, which would leak the benchmark again."""

import re
from collections.abc import Iterator, Sequence

from contam.report.blocks import Page, Section, TableBlock
from contam.terminal import inert

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Markup anywhere; what starts a block; and what makes a bare address a link, or :name: an emoji.
_LIVE = re.compile(r"[\\`*_\[\]|~$&<>{}#@]|^[-+=]|(?:(?<=^\d)|(?<=^\d\d))[.)](?= )|:(?=\S)|(?<=www)\.", re.IGNORECASE)


def render(overview: Page, pages: Sequence[Page]) -> str:
    parts = [*_page(overview, f"# {overview.kind}: ", "##")]
    for page in pages:
        parts += _page(page, f"## {page.kind}: ", "###")
    return "\n\n".join([*parts, *_section(overview.method, "##")]) + "\n"


def _text(text: str) -> str:
    return _LIVE.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), " ".join(inert(text).split()))


def _page(page: Page, heading: str, level: str) -> Iterator[str]:
    yield heading + _text(page.title)
    if page.gaps:
        yield "> **This result is incomplete.** " + _text(" ".join(page.gaps))
    yield _text(page.lead)
    if page.findings:
        yield "\n".join(f"- **{_text(name.text)}**: {_text(finding)}" for name, finding in page.findings)
    if page.notes:
        yield _text(" ".join(page.notes))
    for section in page.sections:
        yield from _section(section, level)


def _section(section: Section, level: str) -> Iterator[str]:
    yield f"{level} {_text(section.title)}"
    for block in section.blocks:
        if isinstance(block, str):
            yield _text(block)
        elif not block.is_only_a_picture:
            yield from _table(block)


def _table(table: TableBlock) -> Iterator[str]:
    if table.title:
        yield f"**{_text(table.title)}**"
    lines = [
        [_text(name) for name in table.header],
        ["--:" if numeric else "---" for numeric in table.numeric],
        *([_text(cell.text) for cell in cells] for cells in table.rows),
    ]
    yield "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    if table.note:
        yield _text(table.note)
