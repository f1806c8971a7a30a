"""Judging scores that were made elsewhere."""

from rearing.scoring.scorers.score_files import read_scores
from rearing.study.engine.worker import Job
from rearing.study.tasks.verdicts import job_suites, write_scores


def read_outside(job: Job) -> None:
    suites, scores = job_suites(job), {}
    for name, suite in suites.items():
        unigram = next(iter(job.files(f"unigram:{name}")), None)
        (table,) = job.files(f"scores:{name}")
        scores[name] = read_scores(table, suite, unigram=unigram, **job.settings["layout"])
    write_scores(job, suites, scores)
