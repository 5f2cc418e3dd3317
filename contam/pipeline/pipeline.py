"""Read a source once with a list of finders, and then give their rows to a second stage, if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from contam.execution.chunks import Chunk, damaged_chunks
from contam.execution.executors import Execution
from contam.finders.finder import Finder, joint_lookup
from contam.pipeline.chunk_results import ChunkResults
from contam.pipeline.first_pass import FirstPass
from contam.pipeline.second_stage import SecondStage, StageTask
from contam.pipeline.source import Source
from contam.progress import log
from contam.store.atomic import remove


@dataclass(frozen=True, slots=True)
class Pipeline:
    label: str  # for its progress
    finders: Sequence[Finder]
    second_stage: SecondStage | None = None

    def run(self, source: Source, folder: Path, execution: Execution) -> ChunkResults:
        """Do the chunks that `folder` lacks or holds damaged, return them all, and delete any others there."""
        for damaged, files in damaged_chunks(_chunk_folders(folder)).items():
            log.warning(f"{damaged / files[0]} is lost or damaged, so its part of the corpus is read again.")
            remove(damaged)
        results = self.run_share(source, folder, execution)
        in_use = {chunk.folder for chunks in (results.chunks, *results.refined.values()) for chunk in chunks}
        for path in list(folder.glob("*")):
            if path.is_dir() and path not in in_use:
                remove(path)
        return results

    def run_share(self, source: Source, folder: Path, execution: Execution) -> ChunkResults:
        """Do the chunks that are missing from a slice's share, and return that share. Others may be at work too."""
        first_pass = FirstPass(self.finders)
        first_pass.warm_up()
        tasks = execution.share_of(source.tasks(folder, joint_lookup(self.finders)))
        execution.run(self.label, first_pass, tasks)
        chunks = [chunk for task in tasks for chunk in task.chunks()]
        if self.second_stage is None:
            return ChunkResults(chunks)
        stage_tasks = [StageTask(chunk) for chunk in chunks]
        if self.second_stage.has_own_threads:
            execution = replace(execution, workers=1)
        execution.run(f"{self.label}, second stage", self.second_stage, stage_tasks)
        refined = [Chunk.finished(task.folder) for task in stage_tasks]
        return ChunkResults(chunks, dict.fromkeys(self.second_stage.tables, refined))


def _chunk_folders(folder: Path) -> list[Path]:
    return [path for path in folder.glob("[!.]*") if path.is_dir()]
