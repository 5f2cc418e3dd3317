"""Turn texts into queries, by the rules for start tokens, windows, masks and answers."""

from collections.abc import Iterator, Sequence
from itertools import compress
from os.path import commonprefix
from typing import Any

import numpy as np

from contam.errors import ContamError
from contam.models.batches import within_budget
from contam.models.chat import Chat
from contam.models.context import usual_window
from contam.models.queries import NO_IDS, Blank, Ids, Query, common_length
from contam.models.settings import Kind, Model
from contam.progress import log

_CHARACTERS_AT_ONCE = 1 << 21
# Where two stretches of tokens are joined, so many characters are read twice, and so many tokens must agree.
_SEAM_CHARACTERS = 100
_SEAM_TOKENS = 8


class Encoder:
    def __init__(self, model: Model, tokenizer: Any, kind: Kind, config: Any, context: int) -> None:
        self.tokenizer = tokenizer
        self.kind = kind
        self.name = model.name
        self.context = context
        self.window = model.window or usual_window(config, context)
        self.stride = model.stride or max(1, self.window // 2)
        if self.window > context:
            raise ContamError(f"--window {self.window}: {model.name} reads at most {context} tokens. Lower it.")
        if not 0 < self.stride <= self.window:
            raise ContamError(f"--stride {self.stride}: must be from 1 to the window, {self.window} tokens.")
        # GPT-2 and its kin spell everything, and call their end token unknown.
        self.unknown = tokenizer.unk_token_id if tokenizer.unk_token_id != tokenizer.eos_token_id else None
        self.opening = self.closing = self._decoder_start = NO_IDS
        self.chat = self._chat(model)
        if self.chat:
            self.opening = self.encode([self.chat.before])[0]
        elif kind == "causal":
            self.opening = self._start_tokens(model.start_token, config)
        elif model.start_token != "auto":
            raise ContamError(f"--start-token: is for causal models, and {model.name} is {kind}. Leave it out.")
        else:
            self.opening, self.closing = self._frame()
        if kind == "encoder-decoder":
            if getattr(config, "decoder_start_token_id", None) is None:
                raise ContamError(
                    f"{model.name}: its decoder has no first token. Set decoder_start_token_id in its config."
                )
            self._decoder_start = np.array([config.decoder_start_token_id, *self.opening])

    @property
    def start_text(self) -> str:
        """The opening tokens as the vocabulary spells them, unless they come from a chat template."""
        return "" if self.chat else "".join(self.tokenizer.convert_ids_to_tokens(self.opening.tolist()))

    def encode(self, texts: Sequence[str]) -> list[Ids]:
        """Tokenise, adding nothing. For a masked model, `[MASK]` or `[SEP]` in a text is only text."""
        head = commonprefix(list(texts)) if len(texts) > 2 else ""  # noqa: RUF071
        if len(head) < 3 * _SEAM_CHARACTERS:
            return self._encode_each(texts)
        # Shared demonstrations would take longer to tokenise for each text than a GPU takes to score the rest.
        start = len(head) - _SEAM_CHARACTERS
        head_ids, seam, *rests = self._encode_each([head, head[start:], *(text[start:] for text in texts)])
        # The rest may change the seam's last tokens, but not reach back to where the seam differs from the head.
        reach = common_length(head_ids[::-1], seam[::-1]) - _SEAM_TOKENS
        encoded = []
        for text, rest in zip(texts, rests, strict=True):
            kept = common_length(seam, rest)
            changed = len(seam) - kept
            if changed <= reach:
                encoded.append(np.concatenate([head_ids[: len(head_ids) - changed], rest[kept:]]))
            else:
                encoded += self._encode_each([text])
        return encoded

    def spelt_bytes(self, text: str, has_unknown: bool) -> int:
        """Count a text's bytes, less those of unknown tokens and of a first token that nothing predicts."""
        text = text.encode(errors="replace").decode()
        # A text that brings its own opening, or gets none, begins with tokens that nothing predicts.
        gets_opening = self.chat.before if self.chat else not text.startswith(self.start_text)
        unscored = max(1, len(self.opening)) if self.kind == "causal" and not gets_opening else 0
        if not (unscored or has_unknown):
            return len(text.encode())
        if not self.tokenizer.is_fast:  # it has no offsets
            ids = self.encode([text])[0][unscored:]
            return len(self.tokenizer.decode(ids[ids != self.unknown].tolist()).encode())
        found = self._tokenised([text], return_offsets_mapping=True)
        spans = found["offset_mapping"][0]
        counted = np.ones(len(text), bool)
        if 0 < unscored <= len(spans):
            skipped = spans[unscored - 1][1]
            if len(spans) > unscored:  # a character that the next token completes still counts
                skipped = min(skipped, spans[unscored][0])
            counted[:skipped] = False
        for token, (begin, end) in zip(found["input_ids"][0], spans, strict=True):
            if token == self.unknown:
                counted[begin:end] = False
        return len("".join(compress(text, counted)).encode())

    def framed(self, ids: Ids) -> Ids:
        """Add the model's opening and closing tokens. A text that has its start tokens gets no second ones."""
        if self.chat:  # they are in the text, from `readings` or `asking`
            return ids
        if self.kind == "causal" and common_length(ids, self.opening) == len(self.opening):
            return ids
        return np.concatenate([self.opening, ids, self.closing])

    def readings(self, texts: Sequence[str]) -> list[Ids]:
        """Give all that a causal model reads for each text. In a chat, the text is the user's message."""
        lead = self.chat.before if self.chat else ""
        return list(map(self.framed, self.encode([lead + text for text in texts])))

    def asking(self, prompt: str) -> str:
        """Give the text that a causal model's answer to a prompt follows."""
        return self.chat.asking(prompt) if self.chat else prompt

    def windows(self, ids: Ids, first: int | None = None) -> Iterator[Query]:
        """Score each of `ids[first:]` once, sliding the window where they do not fit. By default, skip the opening."""
        if first is None:
            first = max(1, common_length(ids, self.opening))
        while first < len(ids):
            end = min(len(ids), max(self.window + 1, first + self.stride))
            start = max(0, end - 1 - self.window)
            yield Query.following(ids[start:end], first - start)
            first = end

    def maskings(self, text: str, whole_words: bool) -> Iterator[Query]:
        """Mask each token in turn, and with `whole_words` the later pieces of its word too."""
        ids = self.encode([text])[0]
        room = self.window - len(self.opening) - len(self.closing)
        words = np.arange(len(ids))
        if whole_words and len(ids):
            words = np.array(self._tokenised([text]).word_ids())
        for place in range(len(ids)):
            start = max(0, min(place - room // 2, len(ids) - room))
            seen = ids[start : start + room].copy()
            rest_of_word = words[place : start + room] == words[place]
            seen[place - start :][rest_of_word] = self.tokenizer.mask_token_id
            yield Query(self.framed(seen), np.array([len(self.opening) + place - start]), ids[place : place + 1])

    def gap(self, before: str, after: str) -> Query:
        """Put one mask between two texts. It takes the space before it, as a word would."""
        left, right = self.encode([before.rstrip(" "), after])
        tokens = self.framed(np.concatenate([left, [self.tokenizer.mask_token_id], right]))
        return Query(tokens, np.array([len(self.opening) + len(left)]), NO_IDS)

    def fillings(self, blanks: Sequence[Blank]) -> list[list[list[Query]]]:
        """For each blank and answer, give the queries whose log-probabilities add up to the answer's."""
        if self.kind == "masked":
            return [self._masked(blank) for blank in blanks]
        if self.kind == "encoder-decoder":
            return [self._decoded(blank) for blank in blanks]
        # The whole text is tokenised, because a context on its own can end in other tokens.
        texts = []
        for blank in blanks:
            before = self.asking(blank.before)
            texts.append(before)
            texts += [before + answer + blank.after for answer in blank.answers]
        encoded = map(self.framed, self.encode(texts))
        fillings = []
        for blank in blanks:
            context = next(encoded)
            fillings.append(self._continued(context, [next(encoded) for _ in blank.answers]))
        return fillings

    def _encode_each(self, texts: Sequence[str]) -> list[Ids]:
        encoded = []
        # A few at a time, because the tokeniser's own records take many times the memory of the ids.
        for piece in within_budget([len(text) for text in texts], _CHARACTERS_AT_ONCE):
            encoded += [np.array(ids, np.int64) for ids in self._tokenised(texts[piece])["input_ids"]]
        return encoded

    def _tokenised(self, texts: Sequence[str], **options: bool) -> Any:
        return self.tokenizer(
            [text.encode(errors="replace").decode() for text in texts],  # tokenisers refuse lone surrogates
            add_special_tokens=False,
            return_attention_mask=False,
            split_special_tokens=self.kind == "masked",
            **options,
        )

    def _continued(self, context: Ids, wholes: list[Ids]) -> list[list[Query]]:
        # One cut for all answers, so that each accounts for the same characters of the context.
        cut = min(min(common_length(context, whole), len(whole) - 1) for whole in wholes)
        if cut < 1:
            raise ContamError("Nothing stands before the answer. Begin the template with text, or give --start-token.")
        return [[Query.following(whole, cut)] for whole in wholes]

    def _masked(self, blank: Blank) -> list[list[Query]]:
        gap = self.gap(blank.before, blank.after)
        space = " " if blank.before.endswith(" ") else ""
        answers = self.encode([space + answer for answer in blank.answers])
        return [list(self._filled_from_left(gap, answer)) for answer in answers]

    def _filled_from_left(self, gap: Query, answer: Ids) -> Iterator[Query]:
        """An answer of several tokens gets as many masks, and each is predicted with the earlier ones filled."""
        place = gap.places[0]
        for filled in range(len(answer)):
            masks = np.full(len(answer) - filled, self.tokenizer.mask_token_id)
            tokens = np.concatenate([gap.tokens[:place], answer[:filled], masks, gap.tokens[place + 1 :]])
            yield Query(tokens, gap.places + filled, answer[filled : filled + 1])

    def _decoded(self, blank: Blank) -> list[list[Query]]:
        context, *targets = self.encode([blank.before.rstrip(), *(answer + blank.after for answer in blank.answers)])
        start = self._decoder_start
        source = self.framed(context)
        return [[Query.following(np.concatenate([start, target]), len(start), source)] for target in targets]

    def _frame(self) -> tuple[Ids, Ids]:
        """Find the tokens that the tokeniser puts before a text, and after it."""
        framed = self.tokenizer("a")["input_ids"]
        plain = self.encode(["a"])[0]
        start = framed.index(plain[0])
        ids = np.array(framed)
        return ids[:start], ids[start + len(plain) :]

    def _chat(self, model: Model) -> Chat | None:
        if not model.chat_template:
            if self.kind == "causal" and self.tokenizer.chat_template:
                log.info(f"{self.name} has a chat template, and is scored without it. --chat-template uses it.")
            return None
        if self.kind != "causal":
            raise ContamError(f"--chat-template: is for causal models, and {self.name} is {self.kind}. Leave it out.")
        if model.start_token != "auto":
            raise ContamError("--start-token: a chat template brings its own. Leave out one of the two options.")
        return Chat.of(self.tokenizer, self.name)

    def _start_tokens(self, wanted: str, config: Any) -> Ids:
        if wanted == "none":
            return NO_IDS
        if wanted == "auto":
            own, _ = self._frame()
            if len(own):  # GLM's are two
                return own
            # With no start token of its own, a model has seen documents begin after the end token.
            known = self.tokenizer.bos_token_id, getattr(config, "bos_token_id", None), self.tokenizer.eos_token_id
            return np.array([token for token in known if token is not None][:1], np.int64)
        token = self.tokenizer.get_vocab().get(wanted)
        if token is None:
            raise ContamError(f"--start-token {wanted}: not a token of {self.name}. Give one, or auto, or none.")
        return np.array([token])
