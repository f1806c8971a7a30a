"""What the readers of tables, data sets and transcripts give: a text, and what is known of it."""

from typing import NamedTuple

# The columns in which a table says who spoke.
SPEAKER_COLUMNS = ("speaker", "speaker_code", "speaker_role", "participant", "role")


class Record(NamedTuple):
    """A row of a table, or a turn of a transcript. All its text is normalised."""

    line: int
    text: str  # It may hold line breaks.
    speaker: list[str] | None  # The speaker's code and role, or None if the file names no speakers.
    cells: dict[str, str]  # Of the columns that a filter tests.
