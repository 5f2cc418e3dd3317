"""Words that mean less in a benchmark than their rarity suggests."""

# Quizzes frame their questions in these. They say nothing of which quiz it is.
FRAME_WORDS = """
    above according accurate accurately answer apply argument assumption author below best choice choose closest
    conclusion correct correctly criticism define defined describe describes description example except explain
    explains explanation expresses false flaw flawed following follows given grounds happen happened happens idea
    incorrect inferred known least likely logically main mean meaning means next option options paragraph passage point
    primary principle probably problem purpose question reason reasoning result right select sentence seriously shown
    statement statements story strengthens strongly summary support supported supports text think title topic true
    value vulnerable way weaken weakens word words wrong
"""

# These name the same things in different programming languages.
PORT_WORDS = frozenset(
    b"""
    a an the array arrays list lists vector vectors slice slices table tables sequence tuple tuples pair pairs dict
    dictionary dictionaries hash hashmap map object none null nil nothing undefined undef optional true false t f string
    strings function method empty python java javascript typescript rust go golang cpp c ruby php julia lua scala swift
    """.split()
)
