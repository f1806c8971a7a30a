"""The steps that make conditions by editing natural text."""

from pathlib import Path

from rearing.corpus.formats.utterances import is_treebank, read_utterances, text_files, text_format
from rearing.study.engine.plan import Plan, Step
from rearing.study.file.corpus import TextCorpus
from rearing.study.file.load import Study
from rearing.study.planning.constructions import detection, named_constructions
from rearing.study.planning.edits import EditReader, yardsticks
from rearing.study.planning.source import Condition, Source, record_files

READ_TEXT = "read text"


def plan_text(study: Study, corpus: TextCorpus, plan: Plan) -> Source:
    text = plan.add(_text_step(study, corpus, plan))
    bpe = corpus.tokenizer.model_dump(exclude={"per_condition"})
    tokens = plan.add(Step("tokens", "tokenize", bpe, {"text": text.need()}))
    common = {"text": text.need(), "tokens": tokens.need()}
    named = named_constructions(study)
    distinct = {one.name: one for one in named.values()}
    searches = {}
    for name, one in distinct.items():
        settings, files = detection(study, corpus, text, [one], plan)
        search = plan.add(Step("search", f"search for {name}", settings, {"text": text.need()}, files))
        searches[f"search:{name}"] = search.need()
    detecting, patterns = detection(study, corpus, text, distinct.values(), plan)
    reader = EditReader(study, corpus, named, text, plan)
    start = reader.describe(None)
    names = list(study.settings.conditions or ["original"])
    plan.conditions |= {name: {"edit": f"edit {name}", "verify": f"verify {name}"} for name in names}
    conditions = {}
    for name, other in yardsticks(study, names).items():
        edits = start + reader.describe(name)
        settings = {"edits": [one.settings for one in edits], "start": len(start), "seed": corpus.seed}
        injected = {f"inject:{index}": [one.file] for index, one in enumerate(edits) if one.file}
        needs = common | searches | ({"yardstick": [plan.conditions[other]["edit"], ""]} if other else {})
        # An unedited corpus depends on no construction.
        parts = (settings | detecting, needs, injected | patterns) if edits else (settings, common, {})
        edit = plan.add(Step("edit", plan.conditions[name]["edit"], *parts))
        training = {"tokens": tokens.need(), "edit": edit.need("corpus")}
        needs = needs | {"edit": edit.need()}
        if corpus.tokenizer.per_condition:
            inputs = {"text": text.need(), "edit": edit.need("corpus")}
            training = {"tokens": plan.add(Step("retokenize", f"tokenize {name}", bpe, inputs)).need()}
            needs |= {"own tokens": training["tokens"]}
        verify = Step("verify", plan.conditions[name]["verify"], settings | detecting, needs, patterns)
        conditions[name] = Condition(
            training,
            {"tokens": training["tokens"]},
            text.need(),
            plan.add(verify).need(),
            edit.need("corpus"),
        )
    if corpus.tokenizer.per_condition and len(names) > 1:
        plan.warnings.append(
            "Each condition has its own tokenizer. The texts are matched under the unedited text's, so "
            "the models' numbers of tokens and updates will differ a little."
        )
    conditions = {name: conditions[name] for name in names}
    _plan_length_check(study, conditions, plan)
    return Source(conditions, corpus.tokenizer.vocabulary, constructions=list(distinct), tokens=tokens.need())


def _plan_length_check(study: Study, conditions: dict[str, Condition], plan: Plan) -> None:
    """Only the tokenizer can tell whether every utterance fits a model that reads them whole."""
    needs = {
        f"{role}:{name}": need for name, one in conditions.items() for role, need in one.training.items()
    }
    for model in study.networks:
        training = study.training(model)
        if training.sequences == "sentences":
            settings = {"network": study.network(model).model_dump(), "batch_tokens": training.batch_tokens}
            plan.add(Step("lengths", f"check lengths for {model}", settings, needs))


def _text_step(study: Study, corpus: TextCorpus, plan: Plan) -> Step:
    settings = corpus.model_dump(
        include={"column", "split_sentences", "train_words", "validation_words", "seed"}
    )
    files = {}
    for role, given in (("text", corpus.text), ("validation", corpus.validation)):
        paths = [study.path(value, "corpus", role) for value in given]
        with study.at("corpus", role):
            found = [file for file in text_files(paths) if not _is_output(file, paths)] if paths else []
            if role == "text":
                is_treebank(found)  # refuses a mix
        if given and next(read_utterances(found, column=corpus.column), None) is None:
            raise study.document.error(
                ("corpus", role), f"there is no text in {', '.join(given)}. Check the path."
            )
        files[role], settings[role] = record_files(plan, found)
        settings[f"{role}_formats"] = list(map(text_format, found))  # A file's name says how it is read.
    for path, checksum in zip(files["validation"], settings["validation"], strict=True):
        if checksum in settings["text"] and Path(path).stat().st_size:
            fix = "Keep the two in separate folders, or leave `validation` out to have some text held out."
            raise study.document.error(("corpus", "validation"), f"{path} is also training text. {fix}")
    return Step("text", READ_TEXT, settings, files=files)


def _is_output(file: Path, given: list[Path]) -> bool:
    """A study's folder inside a folder of text holds copies of that text, the held-out part included."""
    inside = [folder for folder in file.parents if any(folder.is_relative_to(path) for path in given)]
    return any((folder / "plan.json").exists() and (folder / "steps").is_dir() for folder in inside)
