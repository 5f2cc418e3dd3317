"""What an instruction model's chat template puts around a user's message."""

from dataclasses import dataclass
from typing import Any

from jinja2 import TemplateError

from contam.errors import ContamError

_MESSAGE = "{message}"
_REPLY = "{reply}"


@dataclass(frozen=True, slots=True)
class Chat:
    before: str  # the user's message
    between: str  # that message and the model's reply

    @classmethod
    def of(cls, tokenizer: Any, name: str) -> "Chat":
        if not tokenizer.chat_template:
            raise ContamError(f"--chat-template: {name} has none. Leave the option out, or name an instruction model.")
        # A finished reply, where a prompt for one would leave a reasoning model about to think, not to answer.
        turns = [{"role": "user", "content": _MESSAGE}, {"role": "assistant", "content": _REPLY}]
        remedy = "Leave the option out, and write its turns into a --template."
        try:
            text = tokenizer.apply_chat_template(turns, tokenize=False)
        except (TemplateError, TypeError, ValueError) as error:
            raise ContamError(f"--chat-template: that of {name} fails ({error}). {remedy}") from error
        before, _, rest = text.partition(_MESSAGE)
        between, reply, _ = rest.partition(_REPLY)
        if not reply:
            raise ContamError(f"--chat-template: that of {name} does not show a message and its reply. {remedy}")
        return cls(before, between)

    def asking(self, message: str) -> str:
        """Give all that stands before the reply to a message."""
        return self.before + message.strip() + self.between

    def __str__(self) -> str:
        return self.asking(_MESSAGE) + _REPLY
