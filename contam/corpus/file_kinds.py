"""Tell the files that are not read: those that hold no text, are no training data, or cannot be opened."""

import re
from enum import StrEnum


class Reason(StrEnum):
    """Why a file is passed over. `clean` copies only the first two."""

    NO_TEXT = "holds no text"
    TWICE = "a link to what is read under another name"
    NOT_TRAINING_DATA = "not training data"
    CREDENTIALS = "may hold credentials"
    OWN_OUTPUT = "written by contam"
    EXCLUDED = "excluded"


# By their first bytes: images, sound and film, fonts, programs, and weights.
_NO_TEXT = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM....\0\0\0\0|II\*\0|MM\0\*|\0\0[\x01\x02]\0[^\0]\0|icns|8BPS"
    rb"|RIFF....(WEBP|WAVE|AVI )|FORM....AIF|....ftyp|fLaC|OggS|ID3[\x02-\x04]|\xff[\xfb\xf3\xf2\xf1\xf9]|MThd\0"
    rb"|\x1a\x45\xdf\xa3|FLV\x01|\0\0\x01[\xb3\xba]"
    rb"|wOF[F2]|OTTO\0|ttcf\0|\0\x01\0\0\0"
    rb"|\x7fELF|MZ\x90\0|[\xce\xcf]\xfa\xed\xfe|\0asm|\0\0\0\x01Bud1|\0\x05\x16\x07"
    rb"|GGUF.\0|....\0\0\0\0\{\"|\x93NUMPY.{4,6}\{'descr': '[<>|=]?[fcb]",
    re.DOTALL,
)
# Their formats have no sign of their own, or that of an archive.
_NO_TEXT_NAME = re.compile(
    r"\.(pth?|ckpt|onnx|safetensors|gguf|ggml|tflite|pb|pdparams|mlmodel|eot|tga|cubin|fatbin|o|a|so|dll|dylib)$"
    r"|(^|/)(pytorch_model[^/]*|adapter_model|training_args|optimizer|scheduler)\.bin$"
    r"|(^|/)(tf_model[^/]*\.h5|flax_model[^/]*\.msgpack|(spiece|tokenizer|sentencepiece[^/]*)\.model|Thumbs\.db)$"
    r"|\.(png|jpe?g|gif|webp|ico|mp[34]|wav)$",
    re.IGNORECASE,
)
# Token ids with no header can begin with any few bytes, so under their names only these signs count.
_MAY_BE_IDS = re.compile(r"\.(npy|bin)$", re.IGNORECASE)
_SURELY_NO_IDS = re.compile(rb"\x93NUMPY|\x89PNG|\x7fELF|GGUF|....\0\0\0\0\{\"", re.DOTALL)
_LFS_POINTER = b"version https://git-lfs"

_NOT_TRAINING_DATA = re.compile(r"(^|/)(\.git|\.hg|\.svn|\.cache/huggingface)(/|$)")
_HIDDEN_CREDENTIALS = re.compile(
    r"(^|/)(\.ssh|\.aws|\.gnupg|\.kube|\.docker)/"
    r"|(^|/)(\.env(\.(?!example$|sample$|template$)[^/]+)?|\.envrc|\.netrc|\.pypirc|\.npmrc|\.pgpass|\.htpasswd"
    r"|\.git-credentials|\.s3cfg|\.boto)$"
)
_CREDENTIAL_NAMES = ("_netrc", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "credentials", "credentials.json")
_CREDENTIAL_SUFFIXES = (".p12", ".pfx", ".jks", ".keystore")
_SECRET = re.compile(
    rb"\s*-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File|\{\s*\"type\":\s*\"(service_account|authorized_user)\""
)
_OWN_PAGE = re.compile(rb'<!doctype html>.{0,100}<meta name="generator" content="contam">', re.DOTALL)

_CANNOT_OPEN = (
    (_LFS_POINTER, "a Git LFS pointer, not the data. Fetch the data with git lfs pull"),
    (rb"\xff\xfe|\xfe\xff", "UTF-16 text. Save it as UTF-8"),
    (rb"%PDF-", "a PDF, which contam cannot open. Extract its text"),
    (rb"\xd0\xcf\x11\xe0", "an Office file, which contam cannot open. Save it as text or CSV"),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive, which contam cannot open. Unpack it"),
    (rb"\x04\x22\x4d\x18", "compressed with LZ4, which contam cannot open. Unpack it"),
    (rb"SQLite format 3\0", "a database, which contam cannot open. Export its tables as CSV or Parquet"),
)
_CANNOT_OPEN_ANY = re.compile(b"|".join(b"(" + magic + b")" for magic, _ in _CANNOT_OPEN))
# These are zip archives, but their text is broken up by markup, and one member less would wreck them.
_OFFICE_NAME = re.compile(r"\.(docx|xlsx|xlsm|pptx|od[tsp]|pages|numbers)$", re.IGNORECASE)

_DATA_NAME = re.compile(r"\.(jsonl|ndjson|parquet|arrow|warc|wet|csv|tsv|tar|tgz|gz|zstd?|bz2|xz)$", re.IGNORECASE)

OR_EXCLUDE = ", or leave it out with --exclude"


def reason_by_name(path: str) -> Reason | None:
    """Say why a file, or with a final slash a folder, is not to be read whatever it holds."""
    if path.endswith(_CREDENTIAL_SUFFIXES) or path.rpartition("/")[2] in _CREDENTIAL_NAMES:
        return Reason.CREDENTIALS
    if not path.startswith(".") and "/." not in path:
        return None
    if _NOT_TRAINING_DATA.search(path):
        return Reason.NOT_TRAINING_DATA
    return Reason.CREDENTIALS if _HIDDEN_CREDENTIALS.search(path) else None


def is_named_as_data(name: str) -> bool:
    """Say whether a file is so surely to be read that a look at its first bytes is not worth a request."""
    return _DATA_NAME.search(name) is not None


def reason_by_content(name: str, head: bytes) -> Reason | None:
    if holds_no_text(name, head):
        return Reason.NO_TEXT
    if _SECRET.match(head):
        return Reason.CREDENTIALS
    return Reason.OWN_OUTPUT if _OWN_PAGE.match(head) else None


def holds_no_text(name: str, head: bytes) -> bool:
    """Neither a name nor a sign is enough if the bytes are text."""
    if is_text(head):
        return head.startswith(_LFS_POINTER) and _NO_TEXT_NAME.search(name) is not None
    is_sign_telling = not _MAY_BE_IDS.search(name) or _SURELY_NO_IDS.match(head) is not None
    return (is_sign_telling and _NO_TEXT.match(head) is not None) or _NO_TEXT_NAME.search(name) is not None


def why_unopenable(name: str, head: bytes) -> str | None:
    """Give the cause and the remedy for a file that holds text in a form that no format reads."""
    if found := _CANNOT_OPEN_ANY.match(head):
        return _CANNOT_OPEN[(found.lastindex or 1) - 1][1] + OR_EXCLUDE
    if head.startswith(b"PK") and _OFFICE_NAME.search(name):
        return "an Office file, which contam cannot open. Save it as text or CSV" + OR_EXCLUDE
    return None


def is_text(head: bytes) -> bool:
    start = head[:1024]
    if b"\0" in start:
        return False
    # The last character may be cut.
    return start.isascii() or start.decode(errors="replace")[:-1].count("\ufffd") <= len(start) // 50
