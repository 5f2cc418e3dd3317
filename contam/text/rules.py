"""The facts that define a token. Indexes freeze them: a change needs a new `TOKENISER`."""

import zlib
from html.entities import name2codepoint
from pathlib import Path

TOKENISER = "2 (Unicode 15.1)"

ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_MORE_ENTITIES = {
    **{"apos": "'", "leq": "≤", "geq": "≥", "pm": "±", "div": "÷", "plus": "+", "equals": "=", "ThinSpace": "\u2009"},
    **{"InvisibleTimes": "\u2062", "it": "\u2062", "ApplyFunction": "\u2061", "af": "\u2061"},
}
ENTITIES = name2codepoint | {name: ord(character) for name, character in _MORE_ENTITIES.items()}
_HTML_TAGS = """
    a abbr article aside b bdi big blockquote body br button caption center cite code dd del details dfn div dl dt em
    figcaption figure font footer h1 h2 h3 h4 h5 h6 head header hr html i img ins kbd label li main mark
    nav nobr ol option p pre q s samp section small span strike strong sub summary sup table tbody td tfoot th
    thead title tr tt u ul var wbr
""".split()  # noqa: SIM905
SCRIPT_TAGS = ("msub", "msup", "msubsup")
STACK_TAGS = ("mfrac", "mover", "munder", "munderover")
ROOT_TAGS = ("msqrt", "mroot")  # read as "√"
_MATHML_TAGS = [
    *("math", "semantics", "annotation", "mi", "mn", "mo", "ms", "mtext", "mspace", "mrow", "mstyle", "mfenced"),
    *("menclose", "mpadded", "mphantom", "mtable", "mtr", "mtd", *SCRIPT_TAGS, *STACK_TAGS, *ROOT_TAGS),
]
MATHML_PREFIXES = ("", "m:", "mml:")
TAGS = _HTML_TAGS + [prefix + tag for prefix in MATHML_PREFIXES for tag in _MATHML_TAGS]
INVISIBLE_TIMES = "\u2062"
# Any other attribute may hold prose, as `alt` does. Its tag is markup only if the value is too short for a leak.
LAYOUT_ATTRIBUTES = ("class", "style", "href", "src", "alttext")
VALUE_SPACES = 3
APOSTROPHES = "'’"
INVISIBLE_PLANE = 14  # beyond the table of foldings, every other code point is a separator

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
DIGITS_IN_GROUP = 3
MOST_GROUPS = 8  # after a number's first digits; more are a list
GROUP_SEPARATORS = ",'\u00a0\u2009\u202f"  # A plain space or a full stop too often stands between two numbers.
ARABIC_SEPARATOR = "\u066c"  # It never does.
BEFORE_LIST = "[,."  # After these, a comma parts two numbers.
# Accents are dropped, but these are letters of their own.
MARKED_LETTERS = {"и\u0306": "й", "у\u0306": "ў", "і\u0308": "ї"}

# The byte behind each character that continues a UTF-8 sequence, when that is read as Windows-1252 or Latin-1.
GARBLED_BYTES = {chr(byte): byte for byte in range(0x80, 0xC0)}
GARBLED_BYTES |= {bytes([byte]).decode("cp1252", "ignore") or chr(byte): byte for byte in range(0x80, 0xA0)}
# Sound text has these after an accented letter, as in "groß“". They show damage only after one of the usual leads.
SOUND_AFTER_LETTER = "\u00a0\u00ad…‘’“”«»‹›–—®™°²³½šžŠŽ"
USUAL_LEADS = "ÂÃÄÅÎÏÐÑØÙâïð"

SOFT_HYPHEN = "\u00ad"
HYPHENS = "-\u2010" + SOFT_HYPHEN
# What may continue a word on the next line: pairs of first and last characters.
ALPHABETS = "azAZÀÖØöø\u1fff"
# A hyphen at a line's end belongs to the text if it comes after one of the heads, or before one of the tails.
COMPOUND_HEADS = """
    self well half full two three five eight twenty thirty forty fifty sixty seventy eighty ninety
    first third non cross single double
""".split()  # noqa: SIM905
COMPOUND_TAILS = """
    and of the than based known related specific free level term scale sized shaped old year years month
    week hour minute mile foot inch pound dollar digit degree third thirds fourth fourths fifth fifths quarter quarters
    half point dimensional empty negative zero friendly driven defined oriented up off
""".split()  # noqa: SIM905
LONGEST_PART = max(map(len, COMPOUND_HEADS + COMPOUND_TAILS))


def foldings() -> bytes:
    """Return UTF-8 lines: line i is what code point i becomes, with a space wherever a token ends."""
    return zlib.decompress(Path(__file__).with_name("foldings.txt.gz").read_bytes(), 31)
