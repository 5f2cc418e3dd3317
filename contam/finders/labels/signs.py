"""Names for the ASCII codes that kernels compare with, since `ord` is no constant to Numba."""

TAB, NEWLINE, RETURN, SPACE = b"\t\n\r "
QUOTE, APOSTROPHE, BACKTICK, COMMA, DOT, COLON, DASH, UNDERSCORE = b"\"'`,.:-_"
SLASH, BACKSLASH, BAR, AMPERSAND, STAR, DOLLAR, EQUALS = b"/\\|&*$="
OPEN_ROUND, CLOSE_ROUND, OPEN_SQUARE, CLOSE_SQUARE, OPEN_CURLY, CLOSE_CURLY, LESS, GREATER = b"()[]{}<>"
