from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

SWITCHES = ["subject", "object", "complementizer", "adposition", "adjective", "relative_clause"]


def test_from_its_file_to_its_report(run_preset, shared_data, monkeypatch):
    monkeypatch.setenv("REARING_DATA", str(shared_data))
    plan = make_plan(load_study("word-order"))
    assert len(plan.runs) == 16 * 3 * 3 and plan.design["switches"] == SWITCHES
    assert plan.design["parallel"] == list(plan.conditions)

    overrides = {"corpus.balanced": 8, "corpus.sentences": {"train": 40, "validation": 10, "test": 20}}
    overrides |= {f"models.{name}.width": 8 for name in ("lstm", "transformer")}
    overrides |= {"tuning.learning_rate": [0.01], "tuning.condition": "000000"}
    tables, page = run_preset("word-order", overrides)
    answers = tables["answers"].set_index("question")["estimate"]
    assert len(answers) == 6 and answers.filter(like="typology").notna().all()
    assert tables["perplexity"]["floor_exact"].all() and len(tables["perplexity"]) == 8 * 3
    assert "relative_clause" in page or "relative clause" in page
