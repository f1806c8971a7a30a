"""Generating one language: training/ for the fits, testing/ for their scores, and text/ to read."""

from pathlib import Path

import numpy as np
import pandas as pd

from rearing.corpus.split import write_lines
from rearing.corpus.tokenizer import whole_words
from rearing.files import file_name, write_json
from rearing.languages.categorial.load import load_grammar
from rearing.languages.categorial.sampling.generate import generate
from rearing.scoring.items.read import long_form
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Sheet
from rearing.study.engine.worker import Job
from rearing.tokens import BOUNDARY, Tokens, write_tokens

TRAINING_SETS = ("train", "validation")


def generate_language(job: Job) -> None:
    grammar = load_grammar(job.files("grammar")[0], job.settings["words"], job.settings["sentences"])
    data = generate(grammar.language(job.settings["code"]), job.settings["seed"])
    training, testing, text = (job.out / part for part in ("training", "testing", "text"))
    for folder in (training, testing, text):
        folder.mkdir()
    whole_words(grammar.vocabulary).save(str(training / "tokenizer.json"))
    np.save(testing / "classes.npy", np.array(grammar.word_classes))
    sets = []
    for number, (name, sentences) in enumerate(data.sets.items()):
        ends = np.cumsum(sentences.lengths)
        stream = np.insert(np.asarray(sentences.words, np.int32) + 1, ends, BOUNDARY)
        tokens = Tokens.of(stream, np.asarray(sentences.lengths, np.int32) + 1)
        lines = [" ".join(words) for words in sentences.sentences(grammar.vocabulary)]
        write_lines(text / f"{file_name(name)}.txt", lines)
        if name in TRAINING_SETS:
            write_tokens(training / name, [tokens])
            continue
        write_tokens(testing / f"set-{number}", [tokens])
        np.save(testing / f"set-{number}.npy", sentences.logprob)
        size = sum(len(line.encode()) + 1 for line in lines)
        sets.append({"name": name, "stem": f"set-{number}", "exact": bool(sentences.exact), "bytes": size})
    pairs = []
    for name, table in data.pairs.items():
        table.to_csv(text / f"{file_name(name)}.csv", index=False)
        pairs.append(long_form(Sheet.of(table, Path(name)), Items(items=[name])).assign(test=name))
    if pairs:
        pd.concat(pairs).to_parquet(testing / "pairs.parquet")
    write_json(testing / "sets.json", {"sets": sets})
