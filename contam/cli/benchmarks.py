"""contam benchmarks"""

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import click

import contam
from contam.cli.options import field_options
from contam.cli.output import json_option, print_json, print_table, say
from contam.wording import plural, some

if TYPE_CHECKING:
    from contam.finders.overlap.preview import ItemPreview, Preview


@click.command("benchmarks")
@click.argument("benchmark", required=False)
@field_options
@click.option("--limit", type=click.IntRange(0), default=3, help="Items to show.")
@click.option("--item", "ids", metavar="ID", multiple=True, help="Show this item. May be repeated.")
@json_option
def command(benchmark: str | None, as_json: bool, **options: Any) -> None:
    """List the built-in benchmarks, or preview what a scan for BENCHMARK would search.

    BENCHMARK is a file, a folder of files, a TOML spec, a built-in name, or NAME=PATH for a local copy of a
    built-in one.

    \b
    Examples:
      contam benchmarks
      contam benchmarks quiz.csv --limit 10
      contam benchmarks gsm8k=data/test.jsonl
    """
    if benchmark is not None:
        (print_json if as_json else _print_preview)(contam.preview_benchmark(benchmark, **options))
    elif as_json:
        print_json({"benchmarks": contam.list_benchmarks()})
    else:
        rows = [(one.name, one.hub, one.split, one.description) for one in contam.list_benchmarks()]
        print_table(("name", "Hugging Face data set", "split", "what it is"), rows)


def _print_preview(preview: "Preview") -> None:
    files = f"{preview.files:,} files of " if preview.files > 1 else ""
    say(f"{preview.name}: {plural(preview.items, 'item')} from {files}{preview.location}")
    _entry("fields", "; ".join(f"{role}: {', '.join(names)}" for role, names in preview.fields.items()))
    _entry("not used", some(preview.unused_fields, 12) if preview.unused_fields else "")
    _entry("parts", ", ".join(f"{part} ({count:,})" for part, count in preview.parts.items()))
    if "tags" in preview.fields or preview.label_task:
        _entry("label task", preview.label_task or "unknown")
    if "tags" not in preview.fields:
        _entry("answers", f"{preview.with_answer:,} of {preview.items:,} items have one")
    _entry("subsets", some((f"{name} ({count:,})" for name, count in preview.subsets.items()), 8))
    short = preview.too_short
    _entry("too short", f"{len(short):,}, which no scan can judge: {some(short, 8)}" if short else "none")
    _entry("template", f"in {preview.with_template:,} of the items, marked ⟦so⟧" if preview.templates else "none")
    for template in preview.templates:
        _entry("", f"{template.items:,} × ⟦{template.text}⟧")
    for item in preview.shown:
        _print_item(item)


def _print_item(item: "ItemPreview") -> None:
    remark = ", too short to judge" if item.too_short else ""
    say(f"\nitem {item.item} (row {item.row}){remark}")
    _entry("subset", item.subset)
    _entry("context", item.context)
    if not item.parts:
        _entry("input", _with_template_marked(item, 0, len(item.input)))
    done = 0
    for part in item.parts:
        start = item.input.find(part.text, done)
        done = max(done, start + len(part.text) if start >= 0 else 0)
        _entry(part.part, _with_template_marked(item, start, done) if start >= 0 else part.text)
    listed = {part.text for part in item.parts if part.part == "solution"}
    for choice in item.choices:
        _entry("choice", choice)
    for answer in item.answers:
        _entry("answer", "" if answer.strip("\r\n") in listed else answer)
    _entry("tags", " ".join(f"{word}/{tag}" for word, tag in zip(item.words, item.tags, strict=True)))


def _with_template_marked(item: "ItemPreview", start: int, end: int) -> str:
    edges = [start, *(min(max(edge, start), end) for edge in item.template_spans), end]
    pieces = [item.input[first:last] for first, last in pairwise(edges)]
    return "".join(f"⟦{piece}⟧" if n % 2 and piece else piece for n, piece in enumerate(pieces))


def _entry(label: str, text: str) -> None:
    for line in text.split("\n") if text else ():
        say(f"  {label:<12}{line}".rstrip())
        label = ""
