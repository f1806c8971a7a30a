"""What the readers of tables, data sets and transcripts give: a text, and what is known of it."""

import re
from functools import lru_cache
from typing import NamedTuple

# The columns in which a table says who spoke.
SPEAKER_COLUMNS = ("speaker", "speaker_code", "speaker_role", "participant", "role")


@lru_cache(maxsize=1000)
def names_speakers(column: str) -> bool:
    """Whether this is one of SPEAKER_COLUMNS, even if it is written as `Speaker Role` or `speakerRole`."""
    return re.sub(r"[ _.-]", "", column.lower()) in [name.replace("_", "") for name in SPEAKER_COLUMNS]


class Record(NamedTuple):
    """A row of a table, or a turn of a transcript. All its text is normalised."""

    line: int
    text: str  # It may hold line breaks.
    speaker: list[str] | None  # The speaker's code and role, or None if the file names no speakers.
    cells: dict[str, str]  # Of the columns that a filter tests.
