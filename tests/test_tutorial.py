"""The tutorial's files and commands, as the page gives them, on a little text."""

import lzma
import re
import shlex
from pathlib import Path

import pandas as pd

PAGE = (Path(__file__).parent.parent / "docs" / "tutorial.md").read_text()


def test_the_tutorial_works_as_written(shared_data, english_pipeline, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("text").mkdir()
    lines = lzma.decompress((shared_data / "english/us_speeches.txt.xz").read_bytes()).splitlines()
    Path("text/speeches.txt").write_bytes(b"\n".join(lines[:700]))
    for name, text in re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL):
        Path(name).write_text(text)
    commands = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).splitlines()
    assert len(commands) == 8
    for command in commands:
        status, _, errors = cli(*shlex.split(command)[1:])
        assert status == 0, (command, errors)

    out = Path("rearing-out/study")
    assert list(pd.read_csv(out / "results/runs.csv")["status"]) == ["done"] * 10
    instances = pd.read_csv(out / "results/instances.csv").groupby("condition")["in_corpus"].max()
    assert instances["random"] > instances["without"] == 0
    (answer,) = pd.read_csv(out / "results/answers.csv").itertuples()
    assert (answer.question, answer.seeds, answer.outcome) == ("removal", 5, "margin")
    assert answer.low < answer.high
    for pattern in re.findall(r"`((?:results|tables|figures|methods)[\w/*.]+)`", PAGE):
        assert list(out.glob(pattern)), pattern
    assert Path("surprisal.pdf").exists() and Path("my-model/config.json").exists()
