"""Write docs/cli.md from the commands' help, and docs/api.md from the functions' signatures and docstrings."""

import ast
import inspect
import typing
from collections.abc import Iterator
from pathlib import Path

import click

import contam
from contam.cli import cli
from contam.commands import options
from contam.models.settings import Model, Tuning
from contam.probes.data import Data

API = """\
# Python API

Each command is one function of `contam`, which returns a frozen result and prints nothing. What a user can put right
raises `contam.ContamError`. For progress, set the logger `contam` to `INFO`. `make docs` writes this page.

```python
import contam

outcome = contam.scan("reports/demo/corpus", "reports/demo/word-problems.jsonl", out="reports/api")
assert outcome.complete and outcome.results[0].totals["with-answer"] == 4
assert contam.search("reports/demo/index", "water tank").snippets[0].source == "Web"
```

`Inputs` is a path or a string, or a list of them. Functions that read a corpus take these keywords as `options`:

```python
{options}```

A probe takes a file and a model's name or, for more control, these. Each result class is listed under the first
function that returns it.

```python
{settings}
```
"""


def commands(command: click.Command, context: click.Context) -> Iterator[str]:
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            child = command.get_command(context, name)
            yield from commands(child, click.Context(child, context, name))


def classes(annotation: object, shown: set[type]) -> Iterator[str]:
    """Yield the fields of each of contam's classes that an annotation leads to, and that is not yet `shown`."""
    for argument in typing.get_args(annotation):
        yield from classes(argument, shown)
    if isinstance(annotation, type) and annotation.__module__.startswith("contam") and annotation not in shown:
        shown.add(annotation)
        lines = (source := inspect.getsource(annotation)).splitlines()
        node = ast.parse(source).body[0]
        kept = [lines[node.lineno - 1].replace("(msgspec.Struct, frozen=True)", "")]
        for member in node.body:
            if not isinstance(member, ast.FunctionDef):
                kept += lines[member.lineno - 1 : member.end_lineno] + [""] * isinstance(member, ast.Expr)
            elif [ast.unparse(decorator) for decorator in member.decorator_list] == ["property"]:
                remark = f"derived. {ast.get_docstring(member) or ''}".rstrip(". ")
                kept.append(f"    {member.name}: {ast.unparse(member.returns)}  # {remark}")
        yield "\n".join(kept)
        for inner in (*annotation.__bases__, *typing.get_type_hints(annotation).values()):
            yield from classes(inner, shown)


def functions() -> Iterator[str]:
    shown = {options.WorkOptions, options.CorpusOptions, Data, Model, Tuning}
    for name in contam.__all__[1:]:
        function = getattr(contam, name)
        source = inspect.getsource(function)
        signature = "\n".join(source.splitlines()[: ast.parse(source).body[0].body[0].lineno - 1]).removesuffix(":")
        yield f"## {name}\n\n```python\n{signature}\n```\n\n{inspect.getdoc(function)}\n"
        if results := list(classes(typing.get_type_hints(function)["return"], shown)):
            yield "```python\n" + "\n\n\n".join(results) + "\n```\n"


def pages() -> dict[str, str]:
    root = click.Context(cli, info_name="contam", terminal_width=110, **cli.context_settings)
    keywords = "\n\n".join(map(inspect.getsource, (options.WorkOptions, options.CorpusOptions)))
    settings = "\n\n\n".join(
        f"# from {kind.__module__} import {kind.__name__}\n{next(classes(kind, set()))}"
        for kind in (Data, Model, Tuning)
    )
    return {
        "cli.md": "\n".join(["# Commands\n\n`make docs` writes this page from each `--help`.\n", *commands(cli, root)]),
        "api.md": "\n".join([API.format(options=keywords, settings=settings), *functions()]),
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(__file__).parent.parent / "docs" / name).write_text(text, "utf-8")
