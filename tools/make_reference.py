"""Write docs/cli.md from the commands' help, and docs/api.md from the functions' signatures and docstrings."""

import ast
import inspect
import textwrap
import typing
from collections.abc import Iterator
from pathlib import Path

import click

import contam
from contam.cli import cli
from contam.commands import options

SETTINGS = (contam.Data, contam.Model, contam.Tuning, contam.FewShot)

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

`Inputs` is a path or a string, or a list of them. `InMemory` is a list, an iterator, a table or a dataset
[in memory](in-memory.md). `Corpus` is either of those, and so is `Benchmarks`, which may also be a dict by name.
Functions that read a corpus take these keywords as `options`:

```python
{options}```

Every class on this page can be imported from `contam`. A result class is listed under the first function that returns
it. A probe takes a file and a model's name or, for more control, these:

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
    kind = typing.get_origin(annotation) or annotation
    if isinstance(kind, type) and kind.__module__.startswith("contam") and kind not in shown:
        shown.add(kind)
        assert getattr(contam, kind.__name__) is kind, f"export {kind} from contam"
        yield outline(kind)
        properties = [member.fget for member in vars(kind).values() if isinstance(member, property)]
        derived = [typing.get_type_hints(getter)["return"] for getter in properties]
        for inner in *kind.__bases__, *typing.get_type_hints(kind).values(), *derived:
            yield from classes(inner, shown)
    for argument in typing.get_args(annotation):
        yield from classes(argument, shown)


def outline(kind: type) -> str:
    """Return a class's docstring, fields and properties."""
    source = inspect.getsource(kind)
    lines, node = source.splitlines(), ast.parse(source).body[0]
    bases = [base.__name__ for base in kind.__bases__ if base.__module__.startswith("contam")]
    kept = [f"class {kind.__name__}({', '.join(bases)}):".replace("()", "")]
    for member in node.body:
        own_lines = lines[member.lineno - 1 : member.end_lineno]
        if isinstance(member, ast.Expr):
            kept += [*own_lines, ""]
        elif not isinstance(member, ast.FunctionDef):
            kept += [] if "ClassVar" in own_lines[0] else own_lines
        elif [ast.unparse(decorator) for decorator in member.decorator_list] == ["property"]:
            remark = f"derived. {ast.get_docstring(member) or ''}".rstrip(". ")
            kept.append(f"    {member.name}: {ast.unparse(member.returns)}  # {remark}")
    return "\n".join(kept).rstrip()


def signature(function: object) -> str:
    source = textwrap.dedent(inspect.getsource(function))
    first_of_body = ast.parse(source).body[0].body[0].lineno
    return "\n".join(source.splitlines()[: first_of_body - 1]).removesuffix(":")


def described(heading: str, function: object, shown: set[type]) -> Iterator[str]:
    yield f"{heading}\n\n```python\n{signature(function)}\n```\n\n{inspect.getdoc(function)}\n"
    if results := list(classes(inspect.signature(function).return_annotation, shown)):
        yield "```python\n" + "\n\n\n".join(results) + "\n```\n"


def methods(kind: type, shown: set[type]) -> Iterator[str]:
    yield f"## {kind.__name__}\n\n{inspect.getdoc(kind)}\n"
    yield from described(f"### {kind.__name__}(...)", kind.__init__, shown)
    for name, member in vars(kind).items():
        if not name.startswith("_"):
            yield from described(f"### {kind.__name__}.{name}", getattr(member, "fget", member), shown)


def functions() -> Iterator[str]:
    shown = set(SETTINGS)
    yield from methods(contam.Checker, shown)
    for name in contam.__all__:
        if inspect.isfunction(function := getattr(contam, name)):
            yield from described(f"## {name}", function, shown)


def pages() -> dict[str, str]:
    root = click.Context(cli, info_name="contam", terminal_width=110, **cli.context_settings)
    keywords = "\n\n".join(map(inspect.getsource, (options.WorkOptions, options.CorpusOptions)))
    settings = "\n\n\n".join(map(outline, SETTINGS))
    return {
        "cli.md": "\n".join(["# Commands\n\n`make docs` writes this page from each `--help`.\n", *commands(cli, root)]),
        "api.md": "\n".join([API.format(options=keywords, settings=settings), *functions()]),
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(__file__).parent.parent / "docs" / name).write_text(text, "utf-8")
