"""What LaTeX commands stand for. Like `rules.py`, these facts are frozen by indexes.

A command that is not listed reads as its name, which suits `\\sin` and `\\log`.
"""

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma"
_GREEK += " tau upsilon phi chi psi omega"
_GREEK_NAMES = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK.split(), strict=True))

# Nothing tells `\nu` from a line that starts with "u", so the letter reads as both of those do.
GREEK_WORDS = {**_GREEK_NAMES, "ν": "u"}
# Two or three Greek letters are a product, and no word, if those after the first are among these.
GREEK_FACTORS = "βγδθλμπρφχψ"
MOST_GREEK_FACTORS = 3

# The few symbols that are tokens, because plain text spells them as words.
SYMBOL_WORDS = {
    "√": "sqrt",
    "∛": "sqrt 3",
    "∜": "sqrt 4",
    "∞": "infty",
    "∑": "sum",
    "∏": "prod",
    "∫": "int",
    "∮": "oint",
    "∂": "partial",
    "∇": "nabla",
    "∆": "delta",
    "∠": "angle",
    "∡": "angle",
    "△": "triangle",
    "▵": "triangle",
}

_LAYOUT = """
    left right night middle big Big bigg Bigg bigl bigr bigm Bigl Bigr Bigm biggl biggr biggm Biggl Biggr Biggm
    displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits ensuremath
    quad qquad space enspace enskip thinspace medspace thickspace negthinspace hfill vfill noindent centering
    smallskip medskip bigskip newline linebreak allowbreak nobreak par cr hline nonumber notag item
    text textrm textbf textit textsf texttt textsl textsc textup textnormal emph mbox hbox fbox framebox boxed
    mathrm mathbf mathit mathsf mathtt mathbb mathcal mathscr mathfrak mathnormal boldsymbol bold bm pmb Bbb
    rm bf it sf tt em cal operatorname mathop mathbin mathrel mathord
    tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge
    overline underline bar hat widehat tilde widetilde vec dot ddot check breve acute grave mathring
    overrightarrow overleftarrow overleftrightarrow overarc overbrace underbrace overset underset stackrel substack
    choose atop not
"""  # "night" is what `\right` becomes when its carriage return is made a line feed.
# A short argument of these is a name or a length, and no part of the text.
DROP_ARGUMENT = (
    *("begin", "end", "hspace", "vspace", "phantom", "hphantom", "vphantom"),
    *("color", "textcolor", "label", "cline"),
)
LONGEST_ARGUMENT = 24
# Without braces, each of their two arguments is one character.
FRACTIONS = ("frac", "dfrac", "tfrac", "cfrac", "nicefrac", "sfrac", "binom", "dbinom", "tbinom")

_NAMES = {
    "": " ".join([_LAYOUT, *DROP_ARGUMENT]),
    "⁄": "frac dfrac tfrac cfrac nicefrac sfrac",
    "/": "over slash",
    "×": "times",
    "·": "cdot cdotp centerdot bullet",
    "*": "ast star",
    "÷": "div",
    "±": "pm",
    "∓": "mp",
    "<": "lt textless",
    ">": "gt textgreater",
    "≤": "le leq leqslant leqq",
    "≥": "ge geq geqslant geqq",
    "≠": "ne neq",
    "≰": "nleq",
    "≱": "ngeq",
    "≪": "ll",
    "≫": "gg",
    "≺": "prec",
    "≻": "succ",
    "⪯": "preceq",
    "⪰": "succeq",
    "≈": "approx",
    "∼": "sim",
    "≃": "simeq",
    "≅": "cong",
    "≡": "equiv",
    "∝": "propto",
    "∈": "in",
    "∉": "notin",
    "⊂": "subset",
    "⊆": "subseteq",
    "⊊": "subsetneq",
    "⊃": "supset",
    "⊇": "supseteq",
    "∪": "cup bigcup",
    "∩": "cap bigcap",
    "∖": "setminus smallsetminus backslash",
    "∅": "emptyset varnothing",
    "∀": "forall",
    "∃": "exists",
    "∄": "nexists",
    "¬": "neg lnot",
    "∧": "land wedge bigwedge",
    "∨": "lor vee bigvee",
    "⊢": "vdash",
    "⊨": "models",
    "⊕": "oplus bigoplus",
    "⊖": "ominus",
    "⊗": "otimes bigotimes",
    "⊙": "odot",
    "→": "to rightarrow longrightarrow",
    "←": "gets leftarrow longleftarrow",
    "↔": "leftrightarrow longleftrightarrow",
    "⇒": "implies Rightarrow Longrightarrow",
    "⇐": "impliedby Leftarrow Longleftarrow",
    "⇔": "iff Leftrightarrow Longleftrightarrow",
    "⇌": "rightleftharpoons",
    "↦": "mapsto longmapsto",
    "↑": "uparrow",
    "↓": "downarrow",
    "∴": "therefore",
    "∵": "because",
    "…": "dots ldots cdots dotsb dotsc dotsi dotsm dotso vdots ddots",
    "°": "circ degree textdegree",
    "′": "prime",
    ":": "colon",
    "|": "mid vert lvert rvert",
    "∤": "nmid",
    "∥": "parallel Vert lVert rVert",
    "⊥": "perp bot",
    "{": "lbrace",
    "}": "rbrace",
    "[": "lbrack",
    "]": "rbrack",
    "⟨": "langle",
    "⟩": "rangle",
    "⌊": "lfloor",
    "⌋": "rfloor",
    "⌈": "lceil",
    "⌉": "rceil",
    "□": "square Box blacksquare",
    "◇": "diamond Diamond diamondsuit",
    "♣": "clubsuit",
    "♠": "spadesuit",
    "♡": "heartsuit",
    "†": "dagger",
    "$": "textdollar",
    "£": "pounds",
    "€": "euro",
    "√": "sqrt surd",
    "∞": "infty",
    "∑": "sum",
    "∏": "prod",
    "∫": "int",
    "∮": "oint",
    "∂": "partial",
    "∇": "nabla",
    "∠": "angle measuredangle",
    "△": "triangle bigtriangleup vartriangle",
    "l": "ell",
    "h": "hbar",
    "binom": "binom dbinom tbinom",
    "mod": "bmod pmod",
    "tan": "tan",
    "tanh": "tanh",
}

COMMANDS = {name: symbol for symbol, names in _NAMES.items() for name in names.split()}
for _letter, _name in _GREEK_NAMES.items():
    COMMANDS |= dict.fromkeys((_name, f"var{_name}", f"up{_name}"), _letter)
    COMMANDS |= dict.fromkeys((_name.title(), f"var{_name.title()}"), _letter.upper())
del COMMANDS["nu"]
LONGEST_NAME = max(map(len, COMMANDS))

# `\times` in a string that was not raw is a tab and "imes". These characters stand for a backslash and a letter.
DAMAGED = {"\a": "a", "\b": "b", "\t": "t", "\n": "n", "\v": "v", "\f": "f", "\r": "r"}
# So some commands look like a line or a cell that starts with "e", "o", "an" or "ext". What follows them decides.
NEED_OPERAND = ("ne", "neg", "nmid", "nexists", "to", "tan", "tanh")
NEED_BRACE = ("text",)
OPERAND_SIGNS = "\\$({^|+"
