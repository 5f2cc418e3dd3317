import html
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from contam.corpus.batch import pack
from contam.text import plain
from contam.text.tokens import tokenise

PIECES = [
    *["]", "](http", "(", ")", "\\xe4", "\\xb8", "\\xad", "\\xc3", "\\xf4"],
    *["\\", "\\", "&", "<", ">", "/", ";", "#", '"', "'", "’", "=", " ", " ", "\n", "\t", "-", "n", "t", "T", "x", "u"],
    *["amp;", "lt;", "gt;", "quot;", "eacute;", "#39;", "#x4E2D;", "#9999999;", "u00e9", "ud83d", "ude00", "U0001d400"],
    *[
        "<b",
        "<span",
        "</p>",
        "<br/>",
        " class=",
        " alt=",
        ' id="a b"',
        ' alt="a b c d e"',
        "<img",
        "do n",
        "\\frac{1}{2}",
    ],
    *[
        "Word",
        "42",
        "é",
        "e\u0301",
        "İ",
        "ß",
        "ﬁ",
        "½",
        "中",
        "が",
        "กิ",
        "한",
        "\u200b",
        "😀",
        "\ufdfa",
        "\U000e0041",
        "\0",
    ],
    *["\\times", "\\ne", "\\to", "\\tan", "\\text", "\\nu", "\\alpha", "\\pmod", "\\begin", "\\sqrt", "\\rm", "\\le"],
    *["\\frac", "\\binom", "\f", "\r", "\a", "rac", "imes", "lpha", "e", "eq", "m", "{", "}", "*", "$", "&#101;"],
    *[
        "7",
        "1234",
        ",250",
        "{,}",
        "36",
        "0" * 70,
        ",",
        "²",
        "₁",
        "ⁿ",
        "٣",
        "α",
        "β",
        "ν",
        "και",
        "√",
        "㎛",
        "<msqrt>",
        "</msqrt>",
    ],
    *["<mi>", "</mi>", "<mi>x</mi>", "<msup>", "<mfrac>", "<mrow>", "<mo>\u2062</mo>", "<annotation>", "</annotation>"],
    *["<mi>y</mi> ", "</annotation></semantics>", "<mml:mi a=b>", "<mo>", "</mo>", "\u2062"],
    *["-\n", "-\r\n ", "\u00ad", "\u2010", "self", "based", "ab", "и", "і", "\u0306", "\u0308", "ᄒ", "ᅡ", "ᆫ"],
    *["â", "€", "™", "â€™", "Ã", "©", "Â", "\u00a0", "ð", "Ÿ", "í", "»", "à", "\x9d", " " * 60],
    "an_extraordinarilylongwordthatrunspastsixteenbytesandthenpastsixtyfourofthemtoo",
]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(st.characters(codec="utf-8"))


def compiled(text):
    tokens = tokenise(*pack([text]))
    return [word.decode() for word in tokens.words(0, len(tokens.hashes))]


@settings(max_examples=1500)
@given(st.lists(texts, max_size=4))
def test_compiled_tokeniser_agrees_with_the_plain_one(batch):
    tokens = tokenise(*pack(batch))
    found = [tokens.words(first, last) for first, last in zip(tokens.bounds, tokens.bounds[1:], strict=False)]
    assert found == [[word.encode() for word in plain.tokens(text)] for text in batch]
    pairs = set(zip(tokens.words(0, len(tokens.hashes)), tokens.hashes.tolist(), strict=True))
    assert len(pairs) == len({word for word, _ in pairs}) == len({value for _, value in pairs})


@settings(max_examples=500)
@given(texts)
def test_json_and_html_wrapping_change_no_token(text):
    wrapped = [json.dumps(text), json.dumps(json.dumps(text)), html.escape(text), json.dumps(html.escape(text))]
    assert [compiled(form) for form in wrapped] == [compiled(text)] * 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t STOP.", "don t stop"),
        ("do n't stop .", "don t stop"),
        ("Straße ﬁn ＡＢ\u00a0x", "strasse fin ab x"),
        ("soft\u00adware zero\u200bwidth", "software zerowidth"),
        ("see [the docs](https://example.org/a_b) and f[0](x)", "see the docs and f 0 x"),
        ("\\xe4\\xb8\\xad caf\\xe9", "中 cafe"),
        ("今天2个", "今 天 2 个"),
        ("किताब पढ़ो", "किताब पढ़ो"),
        ("if i<a && b>c", "if i a b c"),
        ('<p class="one two three four five">A&nbsp;<b>cat</b></p>', "a cat"),
        ('<img alt="a leak can hide here">', "img alt a leak can hide here"),
        ("one\\ntwo\\\\tthree \\u4e2d", "one two three 中"),
    ],
)
def test_tokens_of_wrapped_and_foreign_text(text, expected):
    assert compiled(text) == expected.split()


def test_spans_count_characters_of_the_original():
    text = "😀 İß caf&eacute; <b>中文</b> \\u0041b " + "pad " * 40 + "end"
    tokens = tokenise(*pack(["before", text]))
    spans = tokens.spans(1, tokens.bounds[1], tokens.bounds[2])
    assert [text[start:end] for start, end in spans] == [
        "İß",
        "caf&eacute;",
        "中",
        "文",
        "\\u0041b",
        *["pad"] * 40,
        "end",
    ]
    assert tokens.spans(1, 3, 5).tolist() == spans[2:4].tolist()
