"""The steps that make a condition of each language of a grammar."""

from typing import TYPE_CHECKING

from rearing.languages.categorial.load import load_grammar
from rearing.study.engine.plan import Plan, Step
from rearing.study.file.corpus import GrammarCorpus
from rearing.study.file.load import Study
from rearing.study.planning.source import Condition, Source, record_files

if TYPE_CHECKING:
    from rearing.languages.categorial.load import Grammar


def study_grammar(study: Study, corpus: GrammarCorpus) -> "Grammar":
    path = study.file_or_preset("grammar", corpus.grammar, "corpus", "grammar")
    with study.at("corpus"):
        return load_grammar(path, corpus.words, corpus.sentences)


def plan_languages(study: Study, corpus: GrammarCorpus, plan: Plan) -> Source:
    for key in ("conditions", "constructions", "start_with"):
        if getattr(study.settings, key):
            raise study.document.error([key], "a grammar's conditions are its `languages`. Remove this key.")
    grammar = study_grammar(study, corpus)
    for needed in ("train", "validation"):
        if not grammar.sets.get(needed):
            raise study.document.error(
                ["corpus"], f"a study needs the grammar's '{needed}' set. Give it sentences."
            )
    files, content = record_files(plan, [study.file_or_preset("grammar", corpus.grammar)])
    settings = corpus.model_dump(include={"words", "sentences", "seed"}) | {"grammar": content}
    conditions = {}
    for index, code in enumerate(grammar.codes if corpus.languages == ["all"] else corpus.languages):
        with study.at("corpus", "languages", index):
            grammar.language(code)
        if code in conditions:
            raise study.document.error(["corpus", "languages", index], f"'{code}' is listed twice. Keep one.")
        step = plan.add(
            Step("language", f"generate {code}", settings | {"code": code}, files={"grammar": files})
        )
        plan.conditions[code] = {"language": step.name}
        conditions[code] = Condition(
            {"tokens": step.need("training")}, {"language": step.need("testing")}, step.need("text")
        )
    for name, size in grammar.pairs.items():
        plan.tests[name] = {
            "metric": "logprob",
            "items": size,
            "alternatives": 2,
            "chance": 0.5,
            "judged": True,
            "cluster": "",
            "paired_items": False,
        }
    return Source(conditions, len(grammar.vocabulary) + 1, grammar.max_length + 1)
