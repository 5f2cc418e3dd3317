"""Turn a command's CORPUS argument and options into a source."""

from contam.arguments import as_list
from contam.commands.options import CorpusOptions, read_options_of, sample_of
from contam.corpus.links import Inputs
from contam.errors import ContamError
from contam.index.index import Index
from contam.pipeline.index_source import IndexSource
from contam.pipeline.shard_source import ShardSource
from contam.pipeline.source import Source
from contam.runs.summary import CorpusRecord


def open_source(corpus: Inputs, options: CorpusOptions, earlier: CorpusRecord | None = None) -> Source:
    """Open shards, or one index. The shards of a run's `earlier` corpus keep the names that they have there."""
    given = as_list(corpus)
    names = {shard.location: shard.name for shard in earlier.shards} if earlier else {}
    indexes = [one for one in given if Index.exists(one)]
    if not indexes:
        return ShardSource(given, read_options_of(options), sample_of(options), names)
    if len(given) > 1:
        raise ContamError(f"{indexes[0]}: an index cannot be read together with other input. Give it alone.")
    index = Index.open(indexes[0])
    check_as_built(index, options)
    return IndexSource(index, sample_of(options), names)


def check_as_built(index: Index, options: CorpusOptions) -> None:
    if read_options_of(options, index.manifest.reading) != index.manifest.reading:
        raise ContamError(
            f"{index.path}: an index holds its text and sources as they were read when it was built. Give "
            "--text-field, --source-field, --include, --exclude, --tokenizer and --max-record-mb to contam index "
            "with its shards, or leave them out here."
        )
