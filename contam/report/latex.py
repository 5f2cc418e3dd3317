"""Write the overview's tables for a paper, with booktabs."""

from collections.abc import Iterator

from contam.report.blocks import Page, TableBlock
from contam.terminal import inert

_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        # After a row's \\, these would be read as its options.
        **{character: "{" + character + "}" for character in "[]*"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
        **{"−": "$-$", "≤": r"$\leq$", "±": r"$\pm$", "–": "--", "·": r"\quad{}", "…": r"\ldots{}"},
    }
)
_LONGEST_CELL = 40  # characters; a longer one is wrapped


def render(overview: Page) -> str:
    warning = rf"\textbf{{Incomplete.}} {_text(' '.join(overview.gaps))} " if overview.gaps else ""
    lines = ["% Needs \\usepackage{booktabs}. With graphicx too, wide tables shrink to fit."]
    lead = " ".join([overview.lead, *overview.notes])
    for section in overview.sections:
        remarks = [block for block in section.blocks if isinstance(block, str)]
        for table in (b for b in section.blocks if isinstance(b, TableBlock) and not b.is_only_a_picture):
            lines += _table(table, warning + _text(" ".join([f"{section.title}.", lead, table.note, *remarks])))
            lead = ""
    return "\n".join(lines) + "\n"


def _text(text: str) -> str:
    return " ".join(inert(text).split()).translate(_ESCAPES)


def _table(table: TableBlock, caption: str) -> Iterator[str]:
    long = [any(len(cells[i].text) > _LONGEST_CELL for cells in table.rows) for i in range(len(table.header))]
    columns = "".join(
        "r" if number else "p{6cm}" if wrap else "l" for number, wrap in zip(table.numeric, long, strict=True)
    )
    yield from ("", r"\begin{table}[t]", r"  \centering", rf"  \caption{{{caption}}}", r"  \smallskip")
    yield r"  \providecommand{\resizebox}[3]{#3}\small"
    yield r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield from (rf"  \begin{{tabular}}{{{columns}}}", r"    \toprule")
    yield from ("    " + " & ".join(map(_text, table.header)) + r" \\", r"    \midrule")
    yield from ("    " + " & ".join(_text(cell.text) for cell in cells) + r" \\" for cells in table.rows)
    yield from (r"    \bottomrule", r"  \end{tabular}}", r"\end{table}")
