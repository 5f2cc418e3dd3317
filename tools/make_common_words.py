"""Write the list of common words by which a scan weighs its evidence.

    python tools/make_common_words.py SHARD.jsonl.zst...

The shipped list was counted in 4,028 documents of the Pile (Gao et al. 2020), as MIMIR publishes them under the MIT
licence (Duan et al. 2024; iamgroot42/mimir at 1b6fd64, the even records of
local/deduped/existing_nonmembers/ngram_7/*/0/test_raw.jsonl.gz). It holds single words and their rounded counts.
"""

import json
import math
import sys
from collections import Counter, defaultdict
from pathlib import Path

import zstandard

from contam.text.plain import tokens

TARGET = Path(__file__).parents[1] / "contam/finders/alignment/common_words.txt"
HEADER = """\
# Each line is a number of bits, and the words that are about that rare. tools/make_common_words.py writes this file.
# Counted in a sample of the Pile (Gao et al. 2020, EleutherAI), from MIMIR (Duan et al. 2024, MIT licence).
"""
MOST_BITS = 15
MOST_IN_ONE_TEXT = 0.05  # of its tokens, so that no one text makes a word common
LEAST_TEXTS = 8


def main() -> None:
    counts: Counter[str] = Counter()
    texts: Counter[str] = Counter()
    for path in sys.argv[1:]:
        with zstandard.open(path, "rt", encoding="utf-8", newline="\n") as lines:
            for line in lines:
                words = Counter(tokens(json.loads(line)["text"]))
                most = math.ceil(MOST_IN_ONE_TEXT * words.total())
                counts.update({word: min(count, most) for word, count in words.items()})
                texts.update(words.keys())
    total = counts.total()
    by_bits = defaultdict(list)
    for word, count in counts.items():
        bits = round(math.log2(total / count))
        # Numbers and lone letters are judged by their length.
        if bits <= MOST_BITS and texts[word] >= LEAST_TEXTS and len(word) > 1 and word.isalpha():
            by_bits[bits].append(word)
    rows = (f"{bits} {' '.join(sorted(words))}\n" for bits, words in sorted(by_bits.items()))
    TARGET.write_text(HEADER + "".join(rows), "utf-8")


if __name__ == "__main__":
    main()
