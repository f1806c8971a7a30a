"""The report: one HTML file that works offline, and its figures as PDFs."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.report.cautions import cautions
from rearing.report.figures.canvas import Gallery, replace
from rearing.report.findings import findings
from rearing.report.sections import answers, corpora, covariates, phases, scores, tests, training
from rearing.report.wording import count

SECTIONS = {
    "Accuracy": answers.accuracy,
    "Figures": scores.own_figures,
    "Scores": scores.mean_scores,
    "Ratings": scores.ratings,
    "Perplexity": answers.perplexity,
    "Alignment": covariates.alignment,
    "Regression": covariates.regression,
    "Phases": phases.phases,
    "Training": training.training,
    "Corpora": corpora.corpora,
    "Tests": tests.tests,
}


def write_report(
    folder: Path,
    name: str,
    tables: Tables,
    design: Design,
    notes: Sequence[str] = (),
    description: str = "",
    methods: str = "",
) -> Path:
    """Write report.html and figures/*.pdf from the raw and derived tables, and return the page's path."""
    path = folder / "report.html"
    gallery = Gallery(folder / "figures")
    order = list(SECTIONS)
    if table(tables, "perplexity")["floor"].notna().any():  # for generated languages it is the main measure
        order.insert(0, order.pop(order.index("Perplexity")))
    sections = {title: list(SECTIONS[title](tables, design, gallery)) for title in order}
    notes = list(notes)
    if gallery.missing_glyphs:
        notes.append(
            "The PDF figures lack some characters of this study's names, because no font for them was found."
            " For Chinese, Japanese and Korean, install Noto Sans CJK JP and delete matplotlib's font cache."
        )
    runs = table(tables, "runs")
    named = {"condition": design.conditions, "model": design.models, "baseline": design.baselines}
    size = [count(len(names), noun) for noun, names in named.items() if names]
    size += [count(len(design.seeds), "seed")] if design.seeds and runs["seed"].notna().any() else []
    size.append(f"{runs['status'].eq('done').sum():,} of {count(len(runs), 'run')} finished")

    templates = Environment(
        loader=PackageLoader("rearing.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("report.html").render(
        name=name,
        description=description,
        size=size,
        findings=findings(tables, design),
        cautions=cautions(tables, design),
        sections={title: blocks for title, blocks in sections.items() if blocks},
        notes=notes,
        methods=[paragraph for paragraph in methods.split("\n\n") if paragraph.strip()],
    )
    replace(path, page.encode())
    return path
