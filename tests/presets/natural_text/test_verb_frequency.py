FORMS = ["says", "knows", "seems"]


def test_from_its_file_to_its_report(shrunk, one_pipeline, tmp_path):
    lines = [f"She {form} that it is {number}.\n" for form in FORMS for number in range(12)]
    lines += [f"They walked {number} miles.\n" for number in range(60)]
    (tmp_path / "text.txt").write_text("".join(lines))
    overrides = {
        "corpus.text": tmp_path / "text.txt",
        "corpus.train_words": 300,
        "corpus.validation_words": 40,
        "sweep.count": [1, 2, 4],
        "conditions.count-$count.0.fillers": FORMS,
        "questions.agrees.condition": "count-4",
        "models.gpt.objective": "masked",
        "tests.agreement.count": 30,
    }
    tables = shrunk("verb-frequency", overrides, "answer-agreement")
    assert list(tables["instances"]["in_corpus"]) == [2 * 3 * count for count in (1, 2, 4)]
