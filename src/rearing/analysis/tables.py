"""The raw tables that the statistics and the report read."""

from collections.abc import Mapping

import pandas as pd

from rearing.analysis.design import Design

Tables = Mapping[str, pd.DataFrame]

# A baseline's rows have an empty condition.
COLUMNS = {
    "runs": "condition model seed status error parameters learning_rate batch_tokens updates tokens_trained"
    " validation_loss train_loss unigram_loss stopped still_improving seconds threads"
    " device precision note",
    "items": "condition model seed test item cluster correct tie identical metric score",
    "stimuli": "test item",
    "snapshots": "condition model seed test item cluster update tokens correct",
    "tests": "test metric alternatives chance cluster paired_items judged",
    "set_aside": "test item text condition",
    "curves": "condition model seed update tokens train_loss validation_loss learning_rate",
    "accounting": "condition",
    "instances": "condition model seed construction in_corpus seen",
    "changes": "condition action reason text start end before",
    "edits": "condition note",
    "perplexity": "condition model seed set sentences tokens nats perplexity bits_per_byte floor floor_exact"
    " ending class word",
    "lengths": "condition model seed set length sentences tokens nats floor_nats",
    "trials": "condition model trial status learning_rate batch_tokens validation_loss chosen",
    "models": "model architecture stack",
    "covariates": "condition",
}


def table(tables: Tables, name: str) -> pd.DataFrame:
    """The named table with all its columns; empty if the study has none."""
    found = tables.get(name, pd.DataFrame()).reset_index(drop=True)
    missing = [column for column in COLUMNS.get(name, "").split() if column not in found]
    return found.reindex(columns=[*found.columns, *missing]) if missing else found


def flags(column: pd.Series) -> pd.Series:
    """True or false, with a missing value as false."""
    return column.astype("boolean").fillna(False).astype(bool)


def finished(tables: Tables) -> frozenset[tuple[str, str]]:
    """The conditions and models whose runs are all done."""
    runs = table(tables, "runs")
    done = runs["status"].eq("done").groupby([runs["condition"], runs["model"]]).all()
    return frozenset(done.index[done])


def complete_conditions(tables: Tables, design: Design) -> list[str]:
    """The conditions in which every model finished every run. Only these enter an average."""
    done = finished(tables)
    return [c for c in design.conditions if all((c, model) in done for model in design.models)]


def covariates(tables: Tables) -> pd.DataFrame:
    """The covariates by condition. A column that holds only numbers and blanks becomes numeric."""
    found = table(tables, "covariates").set_index("condition")
    for name in found:
        column = found[name].mask(found[name].astype(str).str.strip().eq(""))
        numbers = pd.to_numeric(column, errors="coerce")
        found[name] = numbers.astype(float) if numbers.count() == column.count() else column
    return found
