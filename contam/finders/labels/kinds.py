"""What a document's use of a task's tags amounts to."""

DATASET, EXAMPLE, MENTION = "dataset", "example", "mention"
KINDS = (DATASET, EXAMPLE, MENTION)  # strongest first
