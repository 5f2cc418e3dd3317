"""The words in which quizzes frame their questions. Rare as some are elsewhere, they say nothing of which quiz."""

FRAME_WORDS = frozenset(
    b"""
    above according accurate accurately answer apply argument assumption author below best choice choose closest
    conclusion correct correctly criticism define defined describe describes description example except explain
    explains explanation expresses false flaw flawed following follows given grounds happen happened happens idea
    incorrect inferred known least likely logically main mean meaning means next option options paragraph passage point
    primary principle probably problem purpose question reason reasoning result right select sentence seriously shown
    statement statements story strengthens strongly summary support supported supports text think title topic true
    value vulnerable way weaken weakens word words wrong
    """.split()
)
