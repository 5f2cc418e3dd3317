"""Write contam/text/foldings.txt.gz: line i is what code point i becomes, with a space wherever a token ends.

Indexes freeze this table. It needs Python 3.13, whose Unicode version is 15.1, and the repository on `PYTHONPATH`.
"""

import gzip
import re
import unicodedata
from pathlib import Path

from contam.text import latex, rules

LAST = 0x323AF  # no letter, mark or digit lies beyond it
UNSPACED = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "COMBINING KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR"),
    "HANGUL",  # It has spaces, but writers disagree on where they go.
)
INVISIBLE = ("VARIATION SELECTOR", "COMBINING GRAPHEME JOINER", "HANGUL FILLER", "SEONG FILLER", "ARABIC TATWEEL")
APOSTROPHE_LETTER = "\u02bc"
# Marks that writers may leave off. The vowel signs of Indic scripts and Thai, and the voicing of kana, are not such.
OPTIONAL_MARKS = ("COMBINING", "ARABIC", "HEBREW", "SYRIAC")
LETTER_VARIANTS = str.maketrans(
    {
        # Latin letters whose stroke or ligature Unicode does not take apart, and the Turkish lower case of "I".
        **{"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ŧ": "t", "æ": "ae", "œ": "oe", "þ": "th", "ı": "i"},
        # Persian and Urdu forms of Arabic letters, and those whose dots or sign are often left off.
        **{"ی": "ي", "ى": "ي", "ک": "ك", "ڪ": "ك", "ة": "ه", "ە": "ه", "ہ": "ه", "ۃ": "ه", "ٱ": "ا"},
    }
)
# Where the tokeniser would cut inside one character's folding, as in "m2" for "㎡", only a space keeps spans whole.
INNER_CUTS = re.compile("(?<=[0-9])(?=[^0-9 ])|(?<=[^0-9 ])(?=[0-9])|(?<=[α-ω])(?=[a-z])|(?<=[a-z])(?=[α-ω])")


def piece(character: str) -> str:
    name, category = unicodedata.name(character, ""), unicodedata.category(character)
    if category == "Cf" or any(part in name for part in INVISIBLE):
        return ""
    if category[0] == "M" and name.startswith(OPTIONAL_MARKS) and not name.startswith(UNSPACED):
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if character in latex.SYMBOL_WORDS:
        return f" {latex.SYMBOL_WORDS[character]} "
    if category[0] not in "LMN" or character == APOSTROPHE_LETTER:
        return " "
    return f" {character} " if name.startswith(UNSPACED) else character


def folding(character: str) -> str:
    # A spacing accent, often typed for an apostrophe, would decompose into a mark that joins the next word.
    if unicodedata.category(character) == "Sk":
        return " "
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    for pair, letter in rules.MARKED_LETTERS.items():
        plain = plain.replace(pair, letter)
    plain = re.sub("[\u1100-\u11ff]+", lambda jamo: unicodedata.normalize("NFC", jamo[0]), plain)
    folded = INNER_CUTS.sub(" ", "".join(map(piece, plain.translate(LETTER_VARIANTS))))
    # The fraction of "2½" must not run into the 2. Raised and lowered digits are set apart a run at a time.
    if unicodedata.category(character) == "No" and character not in rules.SUPERSCRIPTS + rules.SUBSCRIPTS:
        folded = f" {folded} "
    return re.sub(" +", " ", folded)


if __name__ == "__main__":
    assert unicodedata.unidata_version == "15.1.0", "run this with Python 3.13"
    table = "".join(folding(chr(point)) + "\n" for point in range(LAST + 1))
    (Path(__file__).parent.parent / "contam/text/foldings.txt.gz").write_bytes(gzip.compress(table.encode(), mtime=0))
