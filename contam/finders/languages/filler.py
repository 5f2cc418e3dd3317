"""Tell placeholder text from Latin. On the web there is more of the first."""

import re

# Words of "lorem ipsum" and of its usual sequels that Latin lacks or seldom uses.
_WORDS = frozenset(
    """lorem ipsum dolor dolore amet consectetur consectetuer adipiscing adipisicing elit eiusmod tempor incididunt
    aliqua veniam nostrud exercitation ullamco laboris aliquip commodo consequat duis aute irure reprehenderit velit
    cillum fugiat pariatur excepteur occaecat cupidatat proident deserunt mollit anim diam nonummy nonumy nibh euismod
    tincidunt laoreet aliquam aliquet erat volutpat wisi ullamcorper suscipit lobortis nisl vulputate molestie feugiat
    facilisis facilisi accumsan dignissim blandit praesent vivamus proin bibendum vestibulum rhoncus tortor massa orci
    gravida risus lacus varius integer aenean curabitur donec fusce maecenas mauris morbi nullam pellentesque phasellus
    quisque suspendisse condimentum convallis dapibus egestas eleifend elementum faucibus fermentum fringilla hendrerit
    iaculis imperdiet lacinia ligula malesuada mattis ornare pharetra placerat porttitor posuere pulvinar rutrum
    sagittis scelerisque sodales sollicitudin tristique ultrices ultricies venenatis viverra""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[a-z]{4,}")


def is_filler(latin: str) -> bool:
    words = _WORD.findall(latin.lower())
    return 3 * sum(word in _WORDS for word in words) > len(words)
