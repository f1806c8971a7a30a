"""From a model and a test to a table of outcomes. Each entry of a study's `tests` is a `Measure`.

A measure is a settings model whose first field is the key that names it. It has the methods of `Test`, in
`item_test.py`, which says what each must do. Nothing here may import torch, since reading a study needs none.
"""

from typing import Annotated

from rearing.inputs.families import told_by_key
from rearing.scoring.measures.facts import TestFacts
from rearing.scoring.measures.generation import Generation
from rearing.scoring.measures.item_test import Test, judge_scores
from rearing.scoring.measures.perplexity_set import PerplexitySet, sentence_nats

Measure = Test | PerplexitySet | Generation
MeasureInFile = Annotated[Measure, told_by_key(Measure, "a test")]

__all__ = ["Measure", "MeasureInFile", "TestFacts", "judge_scores", "sentence_nats"]
