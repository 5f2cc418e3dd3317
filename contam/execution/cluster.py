"""Run tasks on an existing Ray cluster, whose nodes see the same files and have contam installed."""

import os
from collections.abc import Sequence

from contam.errors import ContamError, needs_extra
from contam.execution.task import Task
from contam.progress import Advance

with needs_extra("ray"):
    import ray


def connect() -> int:
    """Join the cluster at RAY_ADDRESS, or the one that runs on this machine, and return its number of cores."""
    if not ray.is_initialized():
        try:
            ray.init(address=os.environ.get("RAY_ADDRESS", "auto"), logging_level="error", log_to_driver=False)
        except ConnectionError as error:
            raise ContamError("Found no Ray cluster. Start one with ray start --head, or set RAY_ADDRESS.") from error
    return max(1, int(ray.cluster_resources().get("CPU", 1)))


def run(job: object, tasks: Sequence[Task], advance: Advance, tries: int) -> None:
    remote = ray.remote(num_cpus=1, max_retries=tries - 1, scheduling_strategy="SPREAD")(_work)
    # As bytes, since Ray would share its arrays read-only, and finders work in theirs.
    shared = ray.put(ray.cloudpickle.dumps(job))
    running = {remote.remote(shared, task): task for task in tasks}
    try:
        while running:
            for finished in ray.wait(list(running), timeout=1)[0]:
                task = running.pop(finished)
                try:
                    ray.get(finished)
                except ray.exceptions.RayError as error:
                    cause = getattr(error, "cause", None) or error
                    raise ContamError(f"{task.label}: {cause}. Finished work is kept for the next run.") from error
                advance(task.size)
    finally:
        for reference in running:
            ray.cancel(reference, force=True)


def _work(job: bytes, task: Task) -> None:
    task.run(ray.cloudpickle.loads(job), lambda _: None)
