"""The report: one HTML file that works offline, with its figures as PDFs and its tables as LaTeX."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.report.blocks import Block, Bullets, Text, clipped
from rearing.report.budget import fitted
from rearing.report.cautions import cautions, unfinished
from rearing.report.figures.canvas import Gallery, replace
from rearing.report.latex import LatexFiles
from rearing.report.names import with_names
from rearing.report.sections import (
    answers,
    corpora,
    covariates,
    items,
    means,
    phases,
    preferences,
    regions,
    scores,
    switches,
    tests,
    training,
)
from rearing.report.wording import count

EXPLORATORY = {
    "Accuracy": means.accuracy,
    "Preferences": preferences.preferences,
    "Figures": scores.own_figures,
    "Regions": regions.regions,
    "Items": items.items,
    "Scores": scores.mean_scores,
    "Ratings": scores.ratings,
    "Perplexity": means.perplexity,
    "Switches": switches.switches,
    "Alignment": covariates.alignment,
    "Regression": covariates.regression,
    "Phases": phases.phases,
}
RECORD = {"Training": training.training, "Corpora": corpora.corpora, "Tests": tests.tests}


def write_report(
    folder: Path,
    name: str,
    tables: Tables,
    design: Design,
    notes: Sequence[str] = (),
    description: str = "",
    methods: str = "",
) -> Path:
    """Writes report.html, figures/*.pdf and tables/*.tex, and returns the page's path.

    `tables` are the raw and derived ones, with the answers in words.
    """
    tables, design = with_names(tables, design)
    gallery, latex = Gallery(folder / "figures"), LatexFiles(folder / "tables")
    latex.add_main_results(tables, design)

    first: list[Block] = []
    if missing := list(unfinished(tables, design)):
        first.append(Bullets(missing, "cautions"))
    first += latex.add_each(answers.answers(tables, design, gallery))
    if others := [caution for caution in cautions(tables, design) if caution not in missing]:
        first.append(Bullets(others, "cautions", "Cautions on the whole study"))

    writers = {**EXPLORATORY, **RECORD}
    order = list(writers)
    if table(tables, "perplexity")["floor"].notna().any():  # for generated languages it is the main measure
        for title in ("Switches", "Perplexity"):
            order.insert(0, order.pop(order.index(title)))
    sections = {title: latex.add_each(writers[title](tables, design, gallery)) for title in order}
    notes = list(notes)
    if gallery.missing_glyphs:
        notes.append(
            "The PDF figures lack some characters of this study's names, because no font for them was found."
            " For Chinese, Japanese and Korean, install Noto Sans CJK JP and delete matplotlib's font cache."
        )
    sections["Notes"] = [Bullets(notes)] if notes else []
    sections["Methods"] = [Text(paragraph) for paragraph in methods.split("\n\n") if paragraph.strip()]

    templates = Environment(
        loader=PackageLoader("rearing.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    opening, html = fitted(
        first,
        {title: blocks for title, blocks in sections.items() if blocks},
        lambda block: templates.get_template("block.html").render(block=block),
    )
    page = templates.get_template("report.html").render(
        name=clipped(name),
        description=clipped(description, 10_000),
        size=_size(tables, design),
        opening=opening,
        sections=html,
        exploratory=[title for title in html if title in EXPLORATORY],
        listed=bool(design.questions),
    )
    replace(folder / "report.html", page.encode())
    return folder / "report.html"


def _size(tables: Tables, design: Design) -> list[str]:
    runs = table(tables, "runs")
    named = {"condition": design.conditions, "model": design.models, "baseline": design.baselines}
    size = [count(len(names), noun) for noun, names in named.items() if names]
    size += [count(len(design.seeds), "seed")] if design.seeds and runs["seed"].notna().any() else []
    return [*size, f"{runs['status'].eq('done').sum():,} of {count(len(runs), 'run')} finished"]
