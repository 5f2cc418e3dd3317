"""Find a benchmark's files, and read each by its format."""

import os
import re
from dataclasses import replace
from pathlib import Path

from contam.benchmarks.conll import looks_like_conll, read_conll
from contam.benchmarks.delimited import read_delimited
from contam.benchmarks.json_files import read_json
from contam.benchmarks.spec import Spec
from contam.benchmarks.table import Table, line_cutter
from contam.corpus.compression import DAMAGE, compression_of
from contam.errors import ContamError
from contam.progress import log
from contam.user_files import decode, split_lines
from contam.wording import some

LARGEST = 512 << 20
SPLIT = r"(?:test|train|dev|val|valid|validation|eval)"
_PACKED = re.compile(r"\.(gz|zst|zstd|bz2|xz)$", re.IGNORECASE)
_JSON_LINES = (".jsonl", ".ndjson")
_CONLL = (".conllu", ".conll", ".iob", ".iob2", ".bio", ".annotated")
_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_SUFFIXES = (*_JSON_LINES, *_CONLL, *_SEPARATORS, ".json", ".parquet", ".arrow")
_NO_DATA = re.compile(r"readme.*|licen[cs]e.*|dataset_(infos?|dict)\.json|state\.json|.*\.(md|py|toml|lst|log|ya?ml)")


def bare(path: Path) -> Path:
    """Drop the suffix of a compression."""
    return path.with_name(_PACKED.sub("", path.name) or path.name)


def read_file(path: Path, spec: Spec) -> Table:
    """Read a file, and the file of answers beside it, if there is one."""
    table = _parse(path, _contents(path), spec)
    side = path.parent / (spec.answer_file or "{stem}-labels.lst").replace("{stem}", bare(path).stem)
    if not spec.answer_file and not side.is_file():
        return table
    answers = _lines(side, _contents(side))
    if len(answers.records) != len(table.records):
        raise ContamError(
            f"{side}: {len(answers.records):,} answers for the {len(table.records):,} items of {path.name}. "
            "Give one line for each item."
        )
    field = spec.answer if isinstance(spec.answer, str) and spec.answer else "label"
    for record, answer in zip(table.records, answers.records, strict=True):
        record[field] = answer["text"]
    return replace(table, beside=answers)


def list_folder(folder: Path, spec: Spec) -> list[Path]:
    """Return a folder's data files, in the order of their names."""
    paths = _distinct(sorted(folder.glob(spec.files)) if spec.files else _walk(folder))
    if not spec.files:
        side = spec.answer_file.replace("{stem}", "*")
        paths = [p for p in paths if not _NO_DATA.fullmatch(p.name.lower()) and not (side and p.match(side))]
        data = [path for path in paths if bare(path).suffix.lower() in _SUFFIXES]
        data = data or [path for path in paths if bare(path).suffix.lower() == ".txt"]
        if others := [str(path.relative_to(folder)) for path in paths if path not in data]:
            log.warning("%s: not read, for their unknown suffixes: %s", folder, some(others, 20))
        paths = _of_split(folder, data, spec) if spec.hub else data
    if not paths:
        raise ContamError(f"{folder}: no benchmark file ({spec.files or ', '.join(_SUFFIXES)}). Name the file itself.")
    return paths


def _walk(folder: Path) -> list[Path]:
    paths, seen = [], set()

    def refuse(error: OSError) -> None:
        raise error

    for root, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(Path(root).resolve())
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(root, name).resolve() not in seen)
        paths += [Path(root, name) for name in names if name[0] != "."]
    return sorted(paths)


def _distinct(paths: list[Path]) -> list[Path]:
    first = {path.resolve(): path for path in reversed(paths) if not path.is_dir()}
    return sorted(first.values())


def _of_split(folder: Path, paths: list[Path], spec: Spec) -> list[Path]:
    """In a copy of a whole repository, keep the split and the configurations that the spec names."""
    split = "(validation|valid|val|dev)" if spec.split == "validation" else re.escape(spec.split)
    chosen = paths
    for wanted in split, "|".join(map(re.escape, spec.configs)):
        named = re.compile(rf"(?<![a-z])({wanted})(?![a-z])", re.IGNORECASE)
        chosen = [path for path in chosen if wanted and named.search(str(path.relative_to(folder)))] or chosen
    if len(chosen) < len(paths):
        log.info("%s: %d of its %d files belong to %s (%s).", folder, len(chosen), len(paths), spec.name, spec.split)
    return chosen


def _contents(path: Path) -> bytes:
    pieces, size = [], 0
    with path.open("rb") as file:
        try:
            for piece in compression_of(file.peek(16)).unpack(file):
                pieces.append(piece)
                if (size := size + len(piece)) > LARGEST:
                    raise ContamError(f"{path}: a benchmark file may hold up to {LARGEST >> 20} MiB. Split it.")
        except DAMAGE as error:
            raise ContamError(f"{path}: the file is damaged or cut short ({error}). Fetch it again.") from error
    return b"".join(pieces)


def _parse(path: Path, data: bytes, spec: Spec) -> Table:
    suffix = bare(path).suffix.lower()
    if data.startswith((b"PAR1", b"\xff\xff\xff\xff")):
        from contam.benchmarks.arrow_files import read_arrow

        return read_arrow(path, data)
    if data.startswith(b"version https://git-lfs"):
        raise ContamError(f"{path}: a Git LFS pointer, not the data. Run git lfs pull.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ContamError(f"{path}: a spreadsheet or a zip archive. Save it as CSV in UTF-8, or unpack it.")
    if suffix in (".parquet", ".arrow"):
        raise ContamError(f"{path}: not a {suffix[1:]} file, going by its first bytes. Fetch it again, or rename it.")
    opens_json = re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"', data)
    if suffix in (*_JSON_LINES, ".json") or opens_json:
        return read_json(path, data, spec, lines_expected=suffix in _JSON_LINES)
    if suffix in _CONLL or (suffix != ".csv" and looks_like_conll(data)):
        return read_conll(path, data, spec)
    lines = [line for line in data[:20_000].splitlines() if line.strip()]
    if suffix in _SEPARATORS or spec.columns or 2 * sum(b"\t" in line.strip() for line in lines) > len(lines):
        return read_delimited(path, data, spec, _SEPARATORS.get(suffix, "\t"))
    if suffix in (".txt", ".lst", ""):
        return _lines(path, data)
    raise ContamError(f"{path}: an unknown format. Give JSON Lines, JSON, CSV, TSV, Parquet, CoNLL or a .txt file.")


def _lines(path: Path, data: bytes) -> Table:
    """Read one item, or one answer, from each line."""
    texts = {line: text for line, text in enumerate(split_lines(decode(path, data)), 1) if text.strip()}
    lines = list(texts)
    return Table(path, [{"text": text} for text in texts.values()], line_cutter(data, lines, lines), lines)
