"""A fit's results as tables, in the user's units."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from txinfer.core.arrays import Flags, Floats
from txinfer.pseudotime.inference import Inference
from txinfer.pseudotime.markers import Kind
from txinfer.pseudotime.model.chains import diagnose
from txinfer.pseudotime.model.checks import Check, check_markers
from txinfer.pseudotime.model.curves import expected
from txinfer.pseudotime.model.density import parameters_at
from txinfer.pseudotime.model.priors import STRENGTH, TIME, parameter_names
from txinfer.pseudotime.model.summaries import Summary, evenly, shortest_interval, summarise
from txinfer.pseudotime.preparation import Prepared
from txinfer.pseudotime.settings import Engine

CURVE_TIMES = np.linspace(0, 1, 101)

_CURVE_DRAWS = 250
_MOST_CHECKED_CELLS = 20_000


def cells_table(
    names: Sequence[str], placed: Flags, times: Summary, span: tuple[float, float], status: Any
) -> pd.DataFrame:
    """A row for every cell. `times` are of those that are `placed`."""
    start, length = span[0], span[1] - span[0]
    columns = {"pseudotime": times.mean, "lower": times.lower, "upper": times.upper, "mode": times.mode}
    numbers = {name: start + length * values for name, values in columns.items()} | {"sd": length * times.sd}
    table = pd.DataFrame(numbers, np.flatnonzero(placed)).reindex(range(len(names)))
    table.insert(0, "cell", list(names))
    return table.assign(status=status)


@dataclass(frozen=True)
class Tabulator:
    data: Prepared
    fit: Inference
    mass: float

    @property
    def fitted_genes(self) -> list[str]:
        return [marker.gene for marker in self.data.problem.markers]

    @property
    def fitted_cells(self) -> list[str]:
        return list(itertools.compress(self.data.expression.cells, self.data.cells))

    @functools.cached_property
    def checks(self) -> list[Check]:
        sample = self.data.problem.part(_MOST_CHECKED_CELLS, np.random.default_rng(0))
        return check_markers(
            sample, parameters_at(sample.model, self.fit.landscape.modes[0].free), self.fit.draws
        )

    @property
    def has_trend(self) -> bool:
        return any(check.follows_time for check in self.checks)

    def gene_times(self) -> Floats:
        """[draw, G]"""
        return self.data.user_time(self.data.problem.model.column(self.fit.draws, TIME))

    def curves(self) -> pd.DataFrame:
        model, scaling, draws = self.data.problem.model, self.data.scaling, self.fit.draws
        drawn = np.array(
            [expected(model, each, CURVE_TIMES) for each in draws[evenly(len(draws), _CURVE_DRAWS)]]
        )
        levels = scaling.limit[:, np.newaxis] + scaling.unit[:, np.newaxis] * drawn[:, :2]
        means = levels[:, 0].reshape(len(drawn), -1)
        lower, upper = shortest_interval(means, self.mass)
        return pd.DataFrame(
            {
                "gene": np.repeat(self.fitted_genes, len(CURVE_TIMES)),
                "pseudotime": np.tile(self.data.user_time(CURVE_TIMES), len(self.fitted_genes)),
                "expression": means.mean(axis=0),
                "lower": lower,
                "upper": upper,
                "level": levels[:, 1].mean(axis=0).ravel(),
                "detected": drawn[:, 2].mean(axis=0).ravel(),
            }
        )

    def predicted(self, curves: pd.DataFrame, times: Floats) -> pd.DataFrame:
        """Each gene's mean curve at the fitted cells' `times`, from 0 to 1."""
        courses = curves["expression"].to_numpy().reshape(-1, len(CURVE_TIMES))
        values = np.array([np.interp(times, CURVE_TIMES, course) for course in courses]).T
        table = pd.DataFrame(values, columns=self.fitted_genes)
        table.insert(0, "cell", self.fitted_cells, allow_duplicates=True)
        return table

    def genes(self, curves: pd.DataFrame) -> pd.DataFrame:
        problem, model = self.data.problem, self.data.problem.model
        courses = curves["expression"].to_numpy().reshape(-1, len(CURVE_TIMES))
        strengths = model.column(self.fit.draws, STRENGTH)
        if not model.published:
            rises = np.where(courses[:, -1] >= courses[:, 0], 1, -1)
            pairs = zip(problem.markers, rises, strict=True)
            strengths = strengths * [
                rise if each.kind is Kind.SWITCH else each.sign or 1 for each, rise in pairs
            ]
        table = pd.DataFrame(index=self.fitted_genes)
        for name, draws in (("time", self.gene_times()), ("strength", strengths)):
            summary = summarise(draws, self.mass)
            table[name] = summary.mean
            for part in ("lower", "upper", "mode"):
                table[f"{name}_{part}"] = getattr(summary, part)
        table["lowest"], table["highest"] = courses.min(axis=1), courses.max(axis=1)
        table["detection_limit"] = self.data.scaling.limit
        verdicts, table["agreement"], table["misfit"] = zip(*self.checks, strict=True)
        reasons = {gene: f"left out: {why}" for gene, why in self.data.left_out.items()}
        table = table.reindex([marker.gene for marker in self.data.panel])
        table["check"] = pd.Series(dict(zip(self.fitted_genes, verdicts, strict=True)) | reasons)
        table.insert(0, "kind", [marker.kind.value for marker in self.data.panel])
        return table.rename_axis("gene").reset_index()

    def gene_order(self) -> pd.DataFrame:
        """Each pair of genes, the earlier first."""
        times, genes = self.gene_times(), np.array(self.fitted_genes)
        times = times[evenly(len(times), 4000)]
        order = np.argsort(times.mean(axis=0), kind="stable")
        parts, timed = [], np.array([check.follows_time for check in self.checks])
        for rank, earlier in enumerate(order):
            later = order[rank + 1 :]
            delays = times[:, later] - times[:, [earlier]]
            lower, upper = shortest_interval(delays, self.mass)
            columns = {"delay": delays.mean(axis=0), "lower": lower, "upper": upper}
            columns |= {
                "probability": (delays > 0).mean(axis=0),
                "significant": (lower > 0) & timed[earlier] & timed[later],
            }
            parts.append(pd.DataFrame({"earlier": genes[earlier], "later": genes[later], **columns}))
        return pd.concat(parts, ignore_index=True)

    def diagnostics(self) -> pd.DataFrame:
        """Every parameter on the model's own scale. An approximate fit has no chains to judge."""
        problem, fit = self.data.problem, self.fit
        names = parameter_names(problem.markers, problem.model.published)
        groups: list[tuple[list[str], Any, Summary]] = [
            (names, fit.chains.values, summarise(fit.draws, self.mass))
        ]
        if fit.cells is not None and fit.engine is not Engine.LAPLACE:
            groups.append(([f"t[{cell}]" for cell in self.fitted_cells], fit.cell_draws, fit.cells))
        parts = []
        for labels, draws, summary in groups:
            r_hat, effective = (np.nan, np.nan) if fit.engine is Engine.LAPLACE else diagnose(draws)
            columns = {"parameter": labels, "ess_bulk": np.round(effective), "r_hat": r_hat}
            parts.append(pd.DataFrame(columns | summary._asdict()))
        return pd.concat(parts, ignore_index=True)
