"""CHAT transcripts, as CHILDES and the rest of TalkBank have them, streamed turn by turn.

`pylangacq` decides what the words of a turn are. It gives no line numbers and reads whole transcripts, so it
is given the speakers' lines in batches.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from rearing.corpus.formats.lines import MAX_LINE, verbatim_lines
from rearing.corpus.formats.records import Record
from rearing.errors import InputError
from rearing.inputs.text import normalised

_BATCH_TURNS = 500
_TURN = re.compile(r"\*[^\s:]+:")
_IN_BRACKETS = re.compile(r"\[[^\[\]]*\]")
_PARTICIPANTS = ("@Participants:", "@ID:")
# Lengthening, a pause within a word, stress and pitch.
_PROSODY = re.compile(r"(?<=\w):+(?!\d)|[\^ˈˌ↑↓⇗↗→↘⇘≠]")

_Tier = tuple[int, str]  # The line at which a header, a turn or a comment starts, and all its text.


def chat_records(file: Path) -> Iterator[Record]:
    """The turns that have words, each with its speaker's code and role. Headers and comments are not text."""
    participants: list[str] = []
    turns: list[_Tier] = []
    for line, tier in _tiers(file):
        if len(turns) == _BATCH_TURNS or (turns and tier.startswith(_PARTICIPANTS)):
            yield from _parsed(participants, turns, file)
            turns = []
        if tier.startswith("@Participants:"):  # Transcripts may have been joined into one file.
            participants = [tier]
        elif tier.startswith("@ID:"):
            participants.append(tier)
        elif tier.startswith("*"):
            _check_turn(tier, file, line)
            turns.append((line, tier))
    yield from _parsed(participants, turns, file)


def _check_turn(turn: str, file: Path, line: int) -> None:
    if not _TURN.match(turn):
        raise InputError("a turn must start with its speaker and a colon, as in *MOT:", file, line)
    # The library would take the transcriber's remark for speech, or crash.
    if re.search(r"[\[\]]", _IN_BRACKETS.sub("", turn)):
        raise InputError("a square bracket has no partner. Add one, or delete it.", file, line)


def _tiers(file: Path) -> Iterator[_Tier]:
    """Each line that starts with @, * or %, joined with the indented lines that continue it."""
    start, tier = 0, ""
    for number, verbatim in enumerate(verbatim_lines(file), 1):
        line = normalised(verbatim.lstrip("\ufeff").strip())
        if not line:
            continue
        indented = verbatim[0].isspace()
        if indented and tier and not _TURN.match(line):
            tier = f"{tier} {line}"
            if len(tier) > MAX_LINE:
                message = f"the turn is over the limit of {MAX_LINE:,} characters. Break it up."
                raise InputError(message, file, start)
            continue
        if line[0] not in "@*%":
            message = "a line of CHAT starts with @, * or %, or with a tab if it continues the line above."
            raise InputError(f"{message} Mend or delete this one.", file, number)
        if tier:
            yield start, tier
        start, tier = number, line
    if tier:
        yield start, tier


def _parsed(participants: list[str], turns: list[_Tier], file: Path) -> Iterator[Record]:
    import pylangacq

    if not turns:
        return
    text = "\n".join(["@UTF8", "@Begin", *participants, *(tier for _, tier in turns), "@End", ""])
    invalid = InputError(
        f"a turn from here to line {turns[-1][0]} is not valid CHAT. Mend it.", file, turns[0][0]
    )
    try:
        # Strict reading refuses a participant with no @ID line, which does the text no harm.
        chat = pylangacq.CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # A crash of its Rust code, whose class has no module.
            raise
        raise invalid from None
    roles = {participant.code: participant.role for participant in chat.participants()}
    utterances = chat.utterances()
    if len(utterances) != len(turns):
        raise invalid
    for (line, _), utterance in zip(turns, utterances, strict=True):
        code = utterance.participant or ""
        written = _written([token.word for token in utterance.tokens or []])
        if any(character.isalnum() for character in written):
            yield Record(line, written, [code, roles.get(code, "")], {})


def _written(words: list[str]) -> str:
    """The words as ordinary writing has them, so that they are spelled as test items are."""
    text = ""
    for word in words:
        if word in (",", "‡", "„"):  # The last two mark a vocative and a tag question.
            text += "," if text else ""
        elif word.startswith("+") and word[-1] in ".?!":  # As +/. for a turn that is interrupted.
            text += "..." if word == "+..." else word[-1]
        elif word in (".", "?", "!", ";", "。", "？", "！", "，"):
            text += word
        elif plain := re.sub(r"(?<=\w)[+_](?=\w)", " ", _PROSODY.sub("", word)):
            text += f" {plain}"
    return text.strip()
