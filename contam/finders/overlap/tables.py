"""The tables that the search for copies writes."""

import pyarrow as pa

from contam.store.columns import COUNT, DOCUMENT, EVIDENCE, FLAG, NUMBER, SPANS, TEXT, TEXTS

MATCHES = pa.schema(
    {
        "benchmark": TEXT,
        "item": TEXT,
        **DOCUMENT,
        "verdict": TEXT,
        "coverage": NUMBER,
        "aligned_tokens": COUNT,
        "answer_found": FLAG,
        **EVIDENCE,
        "eligible": FLAG,  # false if no threshold can make it `input`, as when it says too little
        "item_spans": SPANS,  # the aligned runs, in the item's input
        "document_spans": SPANS,  # the same runs, in the document
        "answer_start": COUNT,
        "answer_end": COUNT,
        "parts": TEXTS,  # those of the item that were found, such as "description" and "solution"
        "own_answer": FLAG,  # false for someone else's solution; null with no answer
        "turn": TEXT,  # in a chat record, such as "3 (user)"
        "field": TEXT,  # of the record, where the copy starts; null in a plain file
        "method": TEXT,  # "copy"; or for a rewording "words" or "encoder", whose spans are the words that both have
        "score": NUMBER,  # a copy's coverage, or the evidence for a rewording
        "ending": TEXT,  # the text around the answer, or the copy's end, if that is beyond the excerpt
        "ending_start": COUNT,
    }
)
CONTEXTS = pa.schema({"benchmark": TEXT, "item": TEXT, **DOCUMENT, "coverage": NUMBER, **EVIDENCE})

TABLES = {"matches": MATCHES, "contexts": CONTEXTS}
