"""Find out whether a language model's training data held your benchmark or your task."""

from importlib import import_module
from typing import TYPE_CHECKING

from contam.errors import ContamError

__version__ = "0.2.0"

# Imported on first use: a search should not wait for Numba, nor a scan for torch.
_MODULES = {
    "build_index": "index",
    "check_gate": "gate",
    "clean_benchmark": "clean_benchmark",
    "clean_corpus": "clean_corpus",
    "count_terms": "count",
    "demo": "demo",
    "find_labels": "labels",
    "impact": "impact",
    "index_info": "info",
    "list_benchmarks": "benchmarks",
    "preview_benchmark": "benchmarks",
    "probe_choice": "probe_choice",
    "probe_cloze": "probe_cloze",
    "probe_embed": "probe_embed",
    "probe_membership": "probe_membership",
    "probe_perplexity": "probe_perplexity",
    "probe_prompts": "probe_prompts",
    "probe_tagging": "probe_tagging",
    "probe_tune": "probe_tune",
    "scan": "scan",
    "search": "search",
    "show": "show",
    "sql": "sql",
    "write_report": "report",
}
__all__ = ["ContamError"]
__all__ += list(_MODULES)

if TYPE_CHECKING:
    from contam.commands.benchmarks import list_benchmarks as list_benchmarks
    from contam.commands.benchmarks import preview_benchmark as preview_benchmark
    from contam.commands.clean_benchmark import clean_benchmark as clean_benchmark
    from contam.commands.clean_corpus import clean_corpus as clean_corpus
    from contam.commands.count import count_terms as count_terms
    from contam.commands.demo import demo as demo
    from contam.commands.gate import check_gate as check_gate
    from contam.commands.impact import impact as impact
    from contam.commands.index import build_index as build_index
    from contam.commands.info import index_info as index_info
    from contam.commands.labels import find_labels as find_labels
    from contam.commands.probe_choice import probe_choice as probe_choice
    from contam.commands.probe_cloze import probe_cloze as probe_cloze
    from contam.commands.probe_embed import probe_embed as probe_embed
    from contam.commands.probe_membership import probe_membership as probe_membership
    from contam.commands.probe_perplexity import probe_perplexity as probe_perplexity
    from contam.commands.probe_prompts import probe_prompts as probe_prompts
    from contam.commands.probe_tagging import probe_tagging as probe_tagging
    from contam.commands.probe_tune import probe_tune as probe_tune
    from contam.commands.report import write_report as write_report
    from contam.commands.scan import scan as scan
    from contam.commands.search import search as search
    from contam.commands.show import show as show
    from contam.commands.sql import sql as sql
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'contam' has no attribute {name!r}")
        return getattr(import_module(f"contam.commands.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
