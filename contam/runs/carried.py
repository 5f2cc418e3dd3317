"""What a cleaned corpus carries from its run, so that a scan of it judges as that run did."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from contam.corpus.own_outputs import CARRIED_BARS
from contam.corpus.storage import is_remote, open_bytes
from contam.errors import ContamError
from contam.finders.reworded.bar import LEAST_BAR
from contam.progress import log
from contam.runs.kinds.scan import ScanResult
from contam.runs.summary import CorpusRecord
from contam.store.atomic import building, remove


class _Bar(msgspec.Struct):
    fingerprint: str  # of the benchmark's items
    benchmark: str
    bar: float


def send_bars(folder: Path, scans: Sequence[ScanResult]) -> None:
    """Leave the raised bars. Fewer decoys are found in what is left, so the bar would fall below what was kept."""
    bars = [_Bar(scan.fingerprint, scan.name, scan.rewordings.bar) for scan in scans if scan.rewordings]
    write_carried(folder / CARRIED_BARS, [bar for bar in bars if bar.bar > LEAST_BAR])


def carried_bars(corpus: CorpusRecord) -> dict[str, float]:
    """Return the highest bar that lies with a corpus, by the benchmark's fingerprint."""
    bars: dict[str, float] = {}
    for place, content in carried_with(corpus, CARRIED_BARS, "bars"):
        try:
            for one in msgspec.json.Decoder(_Bar).decode_lines(content):
                bars[one.fingerprint] = max(one.bar, bars.get(one.fingerprint, LEAST_BAR))
        except msgspec.DecodeError as error:
            raise ContamError(f"{place}: damaged ({error}). Delete it, or clean the corpus again.") from error
    return bars


def write_carried(path: Path, records: Sequence[msgspec.Struct]) -> None:
    if not records:
        remove(path)
        return
    with building(path) as draft:
        draft.write_bytes(msgspec.json.Encoder().encode_lines(records))


def carried_with(corpus: CorpusRecord, name: str, holds: str) -> Iterator[tuple[str, bytes]]:
    """Yield the place and the content of each file of some name that lies with a corpus."""
    for place in _places(corpus, name):
        try:
            with open_bytes(place) as file:
                content = file.read()
        except OSError as error:  # an index must serve even when its shards are out of reach
            log.warning(f"{place}: cannot be read ({error}), so its {holds} are not applied.")
            continue
        log.warning(f"{place}: its {holds} are applied. To judge without them, give --exclude {name}.")
        yield place, content


def _places(corpus: CorpusRecord, name: str) -> list[str]:
    """Look beside each shard, and in each folder above it as far as the one that was given."""
    if corpus.selection.excludes(name):
        return []
    remote = [place for place in corpus.passed_over if is_remote(place) and place.endswith(f"/{name}")]
    beside = {shard.location.rpartition("/")[0] for shard in corpus.shards if not is_remote(shard.location)}
    inside = tuple(f"{root}/" for root in corpus.roots)
    above = {str(parent) for folder in beside for parent in Path(folder).parents if f"{parent}/".startswith(inside)}
    local = (f"{folder}/{name}" for folder in sorted(beside | above))
    return [*remote, *(place for place in local if Path(place).is_file())]
