"""What a line is counted as when it is not prose in a language that can be named."""

SET_ASIDE = {
    "blank": "nothing but white space",
    "short": "under four words",
    "code": "code or markup",
    "table": "mostly numbers, or cells between bars or tabs",
    "names": "mostly capitalised words, as in lists of names and in titles",
    "unclear": "words whose language the identifier could not tell",
    "filler": "lorem ipsum",
}
ENGLISH_CODE = "en"
