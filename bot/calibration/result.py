"""A fitted curve beside the default, on cases held out."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from markupsafe import Markup

from bot.audit.stability import Calibration
from bot.calibration.scores import BINS, Scores
from bot.reports.plots import PLOT_CSS, reliability_plot
from bot.trials.tables import decimal, table
from bot.views.figures import percent, share
from bot.views.terminal import wrapped

_PLOT_WIDTH = 40
_PAGE = Markup("""<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>:root {{ color-scheme: light dark; font-family: system-ui, sans-serif; }}
body {{ max-width: 46rem; margin: 2rem auto; padding: 0 1rem; }} pre {{ overflow-x: auto; }}</style>
<h1>{title}</h1><p>{conclusion}</p>{plot}
<p>Points on the dashed line are well calibrated.</p><pre>{figures}</pre></html>
""")


@dataclass(frozen=True, slots=True)
class Curve:
    calibration: Calibration
    scores: Scores
    passing: int  # held-out cases at or above gate.min_stability
    passing_upheld: int


@dataclass(frozen=True)
class CalibrationResult:
    model: str
    fitted_on: int
    held_out: int
    left_out: int
    min_stability: float
    curves: dict[str, Curve]  # "fitted", "default" and, where one is in force, "saved"

    @property
    def is_better(self) -> bool:
        """Than the one in force, by squared error: even a flat curve can be well calibrated."""
        return self.curves["fitted"].scores.brier < self.curves[self._in_force].scores.brier

    @property
    def conclusion(self) -> str:
        if self.is_better:
            return f"The fitted curve foretells moderators better than the {self._in_force} one."
        return f"The fitted curve is no better than the {self._in_force} one, which stays."

    def as_json(self) -> dict[str, Any]:
        counts = ("model", "fitted_on", "held_out", "left_out", "min_stability", "is_better")
        return {name: getattr(self, name) for name in counts} | {
            "curves": {
                name: curve.calibration.model_dump(exclude={"fitted"})
                | asdict(curve.scores)
                | {"passing": curve.passing, "passing_upheld": curve.passing_upheld}
                for name, curve in self.curves.items()
            }
        }

    def lines(self) -> Iterator[str]:
        yield wrapped(self.conclusion)
        yield ""
        yield from self._figure_lines()
        yield "\nThe fitted curve's score (|) and the share that moderators agreed with (o):"
        yield f"  {'Score':<9}{'Cases':>6}  0%{'100%':>{_PLOT_WIDTH - 1}}"
        for each in self.curves["fitted"].scores.bins:
            marks = ["·"] * (_PLOT_WIDTH + 1)
            marks[round(each.predicted * _PLOT_WIDTH)] = "|"
            marks[round(each.observed * _PLOT_WIDTH)] = "o"
            span = f"{each.low:.1f}-{each.low + 1 / BINS:.1f}"
            yield f"  {span:<9}{each.cases:>6}  {''.join(marks)}  {each.observed:>4.0%}"

    def svg(self) -> Markup:
        curves = {
            name.capitalize(): [(each.predicted, each.observed) for each in curve.scores.bins]
            for name, curve in self.curves.items()
        }
        plot = reliability_plot("Reliability", dict(curves), "stability", "moderators agreed")
        return plot.replace(Markup("</svg>"), Markup(f"<style>{PLOT_CSS}</style></svg>"))

    def html(self) -> Markup:
        return _PAGE.format(
            title=f"Calibration of {self.model}",
            conclusion=self.conclusion,
            plot=self.svg(),
            figures="\n".join(self._figure_lines()),
        )

    @property
    def _in_force(self) -> str:
        return "saved" if "saved" in self.curves else "default"

    def _figure_lines(self) -> Iterator[str]:
        yield wrapped(
            f"Fitted for {self.model} on {self.fitted_on:,} cases, and scored on {self.held_out:,} "
            "newer ones that the fit never saw:"
        )
        curves = self.curves.values()
        passing = f"Pass the limit of {self.min_stability:g}"
        yield from table(
            ("", *map(str.capitalize, self.curves)),
            [
                (
                    "Calibration error (0 is best)",
                    *(decimal(c.scores.calibration_error) for c in curves),
                ),
                ("Squared error (0 is best)", *(decimal(c.scores.brier) for c in curves)),
                ("AUC (0.5 is chance, 1 best)", *(decimal(c.scores.auc) for c in curves)),
                (passing, *(percent(share(c.passing, self.held_out)) for c in curves)),
                (
                    "Of those, moderators agreed",
                    *(percent(share(c.passing_upheld, c.passing)) for c in curves),
                ),
            ],
        )
        if self.left_out:
            yield f"  Left out as unsupported, or with no log-probabilities: {self.left_out:,}."
