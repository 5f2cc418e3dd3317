"""Fetch a benchmark from the Hugging Face Hub."""

from collections.abc import Iterator
from pathlib import Path

from contam.benchmarks.arrow_files import arrow_table
from contam.benchmarks.spec import Spec
from contam.benchmarks.table import RecordTable
from contam.errors import ContamError, needs_extra


def hub_tables(spec: Spec) -> Iterator[tuple[str, RecordTable]]:
    """Yield each configuration's name and records. Its `path` is the name under which to save it."""
    with needs_extra("hub"):
        import datasets

    for config in spec.configs:
        # The Hub's own conversions have a folder for each configuration, and know none by name.
        part = {"data_dir" if spec.revision == "refs/convert/parquet" else "name": config or None}
        repository = spec.hub.replace("{config}", config)
        if repository != spec.hub:  # each configuration is a data set of its own
            part = {}
        try:
            rows = datasets.load_dataset(repository, split=spec.split, revision=spec.revision or None, **part)
        except Exception as error:  # The library and its clients have no common base for their errors.
            raise ContamError(
                f"{spec.name}: could not load {repository} ({config or 'default'}, {spec.split}) from the Hugging Face "
                f"Hub: {error}\nCheck the network and your access to it, or give a local copy: {spec.name}=PATH."
            ) from error
        subset = config if len(spec.configs) > 1 else ""
        yield subset, arrow_table(Path(f"{subset or spec.name}.parquet"), rows.with_format("arrow")[:])
