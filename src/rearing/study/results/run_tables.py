"""One finished run's rows of each table."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rearing.scoring.scorers.unigram import unigram_loss
from rearing.study.engine.plan import CorpusFacts, Plan, Run
from rearing.study.results.beside_runs import by_template, read_references, read_templates
from rearing.study.results.corpus_tables import corpus_sizes
from rearing.study.steps.runs.record import RunRecord
from rearing.study.steps.runs.score import perplexity_row

SUMMARY = ["parameters", "learning_rate", "batch_tokens", "updates", "tokens_trained", "validation_loss"]
SUMMARY += ["train_loss", "unigram_loss", "stopped", "still_improving", "seconds", "threads"]
SUMMARY += ["device", "precision", "note"]
_OF_A_PHASE = {"tokens_trained", "updates", "learning_rate", "batch_tokens", "validation_loss"}

Rows = Iterator[tuple[str, pd.DataFrame]]


@dataclass(frozen=True)
class _Phase:
    number: int
    steps: dict[str, Path]  # Their folders, by role.
    corpus: CorpusFacts | None  # None for a model that was not trained here.
    record: RunRecord | None
    updates_before: int = 0
    tokens_before: int = 0


@dataclass(frozen=True)
class RunReader:
    """Reads runs back from their steps' folders, less the items that were set aside."""

    plan: Plan
    folders: dict[str, Path]
    aside: set[tuple[str, str]]  # Tests and items.
    _references: dict[str, pd.DataFrame] = field(default_factory=dict)  # By step.
    _templates: dict[tuple[str, ...], pd.Series] = field(default_factory=dict)  # By a source's text.

    @property
    def clustered_by_template(self) -> set[str]:
        """The sets of pairs that are, in the runs that have been read."""
        return {test for templates in self._templates.values() for test, _ in templates.index}

    def summary(self, run: Run) -> dict[str, Any]:
        """The run's columns in the table of runs. Updates, tokens and seconds are those of all its phases."""
        phases = self._phases(run)
        last, records = phases[-1], [phase.record for phase in phases if phase.record]
        if last.record is None:
            return {}
        folder, summary = last.steps["train"], last.record.summary.model_dump(exclude_none=True)
        if not last.record.read_as:  # Otherwise its counts are not those of the text that it has just read.
            summary["unigram_loss"] = unigram_loss(np.load(folder / "counts.npy"))
        summary["note"] = " ".join(last.record.notes)
        if (folder / "log.csv").exists():
            summary["train_loss"] = pd.read_csv(folder / "log.csv")["train_loss"].iloc[-1]
        if len(phases) > 1:
            summary["updates"] += last.updates_before
            summary["tokens_trained"] += last.tokens_before
            summary["seconds"] = round(sum(record.summary.seconds for record in records), 1)
            for name in ("device", "precision"):
                summary[name] = ", then ".join(dict.fromkeys(getattr(one.summary, name) for one in records))
        return summary

    def tables(self, run: Run) -> Rows:
        """Each table's name, and the run's rows of it without the columns that name the run."""
        phases = self._phases(run)
        for phase in phases:
            for name, table in self._scores(phase):
                # The references count in the study's tokens, and a continued model in its own.
                if phase.corpus and not (name == "perplexity" and phase.record and phase.record.continued):
                    table = self._beside(name, table, phase.corpus)
                if name == "snapshots":
                    yield name, _running_on(table, phase)
                elif phase is phases[-1]:
                    yield name, table
                elif name == "items":
                    yield "phase_items", table.assign(phase=phase.number)
            if "train" in phase.steps and (log := phase.steps["train"] / "log.csv").exists():
                curve = _running_on(pd.read_csv(log), phase)
                yield "curves", curve.assign(phase=phase.number) if len(phases) > 1 else curve
        counted = [
            phase.steps["exposure"] / "instances.parquet" for phase in phases if "exposure" in phase.steps
        ]
        if counted:
            instances = pd.concat(map(pd.read_parquet, counted))
            yield "instances", instances.groupby("construction", sort=False, as_index=False).sum()
        met = [
            [word, *counts] for one in phases if one.record for word, counts in one.record.exposures.items()
        ]
        if met:
            words = pd.DataFrame(met, columns=["word", "in_corpus", "seen"])
            yield "exposures", words.groupby("word", sort=False, as_index=False).sum()
        if len(phases) > 1:
            yield "phases", pd.DataFrame(map(self._phase_row, phases))

    def _beside(self, name: str, table: pd.DataFrame, corpus: CorpusFacts) -> pd.DataFrame:
        """With what the corpus adds. That is done here, so that a stored score serves as it is."""
        if name == "perplexity" and corpus.references:
            if corpus.references not in self._references:
                found = read_references(self.folders[corpus.references], self.aside)
                self._references[corpus.references] = found
            return table.join(self._references[corpus.references], on="set")
        if corpus.templates:
            step, part = text = tuple(corpus.templates)
            if text not in self._templates:
                pairs = [test for test, facts in self.plan.tests.items() if "of" not in facts]
                self._templates[text] = read_templates(self.folders[step] / part, pairs)
            return by_template(table, self._templates[text])
        return table

    def _phases(self, run: Run) -> list[_Phase]:
        by_number: dict[int, dict[str, Path]] = {}
        corpora = self.plan.phases_of(run.condition, run.number) if "train" in run.steps else []
        for role, step in run.steps.items():
            number, own_role = Run.phase_of(role)
            by_number.setdefault(number or len(corpora), {})[own_role] = self.folders[step]
        phases, updates, tokens = [], 0, 0
        for number, steps in sorted(by_number.items()):
            record = RunRecord.read(steps["train"]) if "train" in steps else None
            phases.append(
                _Phase(number, steps, corpora[number - 1] if corpora else None, record, updates, tokens)
            )
            if record:
                updates += record.summary.updates or 0
                tokens += record.summary.tokens_trained
        return phases

    def _scores(self, phase: _Phase) -> Rows:
        """A step of format 1 holds all of a run's tests, so each role takes only its own rows."""
        tests = [role.removeprefix("test:") for role in phase.steps if role.startswith("test:")]
        taken = [name for test in tests for name in self.plan.outcomes_of(test)]
        own = dict(self._stored(phase.steps["score"])) if "score" in phase.steps else {}
        if "perplexity" in own and phase.corpus:
            yield "perplexity", _with_texts(own.pop("perplexity"), phase.corpus)
        for test in tests:
            for name, table in self._stored(phase.steps[f"test:{test}"]):
                if "test" in table:
                    yield name, table[table["test"].isin(self.plan.outcomes_of(test))]
                if name == "losses":
                    sums = [int(table["tokens"].sum()), table["nats"].sum(), int(table["bytes"].sum())]
                    yield (
                        "perplexity",
                        pd.DataFrame([{**perplexity_row(test, len(table), *sums), "text": test}]),
                    )
        for role, folder in phase.steps.items():
            if role.startswith("probe:"):
                yield from self._stored(folder)
        for name, table in own.items():
            rest = table[~table["test"].isin(taken)] if "test" in table else table
            if len(rest):
                yield name, rest

    def _stored(self, folder: Path) -> Rows:
        for path in sorted(folder.glob("*.parquet")):
            table = pd.read_parquet(path)
            if self.aside and "item" in table:
                table = table[~pd.MultiIndex.from_frame(table[["test", "item"]]).isin(self.aside)]
            yield path.stem, table

    def _phase_row(self, phase: _Phase) -> dict[str, Any]:
        assert phase.corpus and phase.record, "only a network has phases"
        return {
            "phase": phase.number,
            "source": phase.corpus.source,
            "corpus_tokens": corpus_sizes(phase.corpus, self.folders)["tokens_final"],
            **phase.record.summary.model_dump(include=_OF_A_PHASE),
            "reset": ", ".join(phase.corpus.reset) if phase.number > 1 else "",
            "freeze": ", ".join(phase.corpus.freeze),
        }


def _running_on(table: pd.DataFrame, phase: _Phase) -> pd.DataFrame:
    """With its updates and tokens counted from the start of the first phase."""
    return table.assign(
        update=table["update"] + phase.updates_before, tokens=table["tokens"] + phase.tokens_before
    )


def _with_texts(perplexity: pd.DataFrame, corpus: CorpusFacts) -> pd.DataFrame:
    """With `text`, which says whether two rows are about the same sentences."""
    if not corpus.validation_id:
        return perplexity
    subset = perplexity["text"].fillna("") if "text" in perplexity else ""
    texts = np.where(perplexity["set"] == "validation", corpus.validation_id, corpus.sets_id)
    return perplexity.assign(text=pd.Series(texts, perplexity.index) + subset)
