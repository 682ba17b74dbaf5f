import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from txinfer import pseudotime
from txinfer.core.errors import InputError
from txinfer.pseudotime.demo import recovery
from txinfer.pseudotime.model.chains import Chains, Demands, NotConvergedError, converge
from txinfer.pseudotime.model.ordering import order_cells
from txinfer.pseudotime.simulate import simulate

QUICK = {"engine": "laplace"}


def correlation(results, times):
    return results.cells["pseudotime"].corr(pd.Series(times), method="spearman")


def test_a_fit_recovers_the_truth_and_converges(truth, fitted):
    folder, results = fitted
    rank, cells, genes = recovery(results, truth)
    assert (rank > 0.9, 0.88 < cells < 0.995, genes > 0.7) == (True, True, True)
    assert results.diagnostics["r_hat"].max() <= 1.01
    assert results.diagnostics["ess_bulk"].min() >= 400
    assert set(results.genes["check"]) == {"ok"}
    assert list(np.sign(results.genes["strength"])) == [1, 1, 1, -1, -1, -1, 1]
    assert (folder / "report.html").read_text().count("<svg") == 5
    with np.load(folder / "draws.npz") as draws:
        assert draws["pseudotime"].mean(axis=(0, 1)) == pytest.approx(results.cells["pseudotime"], abs=0.015)
    predicted = results.predicted.set_index("cell")
    assert predicted.corrwith(truth.expression).min() > 0.5
    assert predicted.mean().to_dict() == pytest.approx(truth.expression.mean().to_dict(), abs=0.2)


def test_pairs_that_are_called_are_in_the_true_order(truth, fitted):
    times = pd.Series(truth.gene_times, truth.expression.columns)
    called = fitted[1].gene_order.query("significant")
    assert len(called) >= 5
    assert (times[called["earlier"]].to_numpy() < times[called["later"]].to_numpy()).all()


def test_the_command_on_one_thread_gives_the_same_files(truth, named, fitted, txinfer, tmp_path):
    truth.expression.T.to_csv(tmp_path / "genes_by_cells.csv")
    flags = [f"--{kind}={gene.lower()}" for kind, genes in named(truth).items() for gene in genes]
    txinfer(
        "pseudotime", "fit", tmp_path / "genes_by_cells.csv", *flags, "--threads=1", "-o", tmp_path / "out"
    )
    for name in ("cells.tsv", "genes.tsv", "diagnostics.tsv", "fit.json", "plots/expression.svg"):
        assert (tmp_path / "out" / name).read_bytes() == (fitted[0] / name).read_bytes(), name


def test_the_approximation_is_close_and_labelled(truth, named, fitted, tmp_path):
    quick, exact = pseudotime.fit(truth.expression, tmp_path, **named(truth), **QUICK), fitted[1]
    assert ((quick.cells["pseudotime"] - exact.cells["pseudotime"]).abs() / exact.cells["sd"]).mean() < 0.2
    assert set(quick.cells["status"]) == {"approximate"}
    assert "This fit is approximate" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("preset", ["default", "published"])
def test_the_markers_set_the_direction(named, preset):
    truth = simulate(1, 150, 6, 0)
    up, down = named(truth)["up"], named(truth)["down"]
    options = {"preset": preset, **QUICK}
    assert correlation(pseudotime.fit(truth.expression, up=up, down=down, **options), truth.cell_times) > 0.9
    assert correlation(pseudotime.fit(truth.expression, up=down, down=up, **options), truth.cell_times) < -0.9
    one_known = pseudotime.fit(truth.expression, down=down[0], switch=up + down[1:], **options)
    assert correlation(one_known, truth.cell_times) > 0.9
    assert list(np.sign(one_known.genes["strength"])) == [-1, 1, 1, 1, -1, -1]


@pytest.mark.parametrize("preset", ["default", "published"])
def test_only_transient_genes(preset, tmp_path):
    truth = simulate(2, 400, 0, 8)
    # Before the first peak and after the last, every gene is off: such cells could be at either end.
    inner = (truth.gene_times.min() < truth.cell_times) & (truth.cell_times < truth.gene_times.max())
    truth = replace(truth, expression=truth.expression[inner], cell_times=truth.cell_times[inner])
    genes = list(truth.expression.columns[np.argsort(truth.gene_times)])
    options = {"transient": genes, "preset": preset, **QUICK}
    assert correlation(pseudotime.fit(truth.expression, tmp_path, **options), truth.cell_times) > 0.9
    assert "No marker says which way" in (tmp_path / "report.html").read_text()
    backwards = pseudotime.fit(truth.expression, time=f"{genes[0]}=0.75", **options)
    assert correlation(backwards, truth.cell_times) < -0.9


def test_each_kind_of_bad_marker_is_flagged(named):
    truth, rng = simulate(3, 500, 10, 1, "baseline"), np.random.default_rng(0)
    options = named(truth)
    table = truth.expression.assign(noise=rng.normal(5, 1, 500), zero=0.0, rare=np.arange(500) == 7).astype(
        float
    )
    table["wave"] = 5 + 2 * truth.cell_times + np.sin(15 * truth.cell_times) + rng.normal(0, 0.3, 500)
    options["up"] += ["noise", "zero", "rare", "wave", options["down"].pop()]
    late = f"UP1={0.9 if truth.gene_times[0] < 0.5 else 0.1}:0.05"
    checks = pseudotime.fit(table, time=late, **options, **QUICK).genes.set_index("gene")["check"]
    assert checks[checks != "ok"].to_dict() == {
        "UP1": "contradicts its prior time",
        "noise": "follows time weakly or not at all",
        "zero": "left out: constant",
        "rare": "left out: detected in fewer than 3 cells",
        "wave": "has another shape",
        "DOWN10": "contradicts 'up'",
    }


def test_cells_without_a_trajectory_are_said_to_have_none(truth, named):
    rng = np.random.default_rng(0)
    results = pseudotime.fit(truth.expression.apply(rng.permutation), **named(truth), **QUICK)
    assert set(results.cells["status"]) == {"unreliable: the markers share no trend"}
    assert not results.gene_order["significant"].any()


def test_a_narrow_prior_that_wins_over_the_cells_is_flagged(truth):
    hours = pd.Series(96 * truth.cell_times, truth.expression.index).mask(truth.cell_times > 0.99, np.inf)
    for time, check in ((2, "contradicts its prior time"), (96 * truth.gene_times[2], "ok")):
        results = pseudotime.timings(
            truth.expression, pseudotime=hours, up="UP3", time={"UP3": (time, 0.1)}, **QUICK
        )
        assert results.genes["check"][0] == check


def test_a_shift_below_zero_changes_nothing_but_is_not_ouijas(truth, named):
    plain, shifted = (pseudotime.fit(truth.expression - by, **named(truth), **QUICK) for by in (0, 8))
    assert shifted.cells["pseudotime"].to_list() == pytest.approx(plain.cells["pseudotime"], abs=0.02)
    with pytest.raises(InputError, match="below zero"):
        pseudotime.fit(truth.expression - 8, preset="published", **named(truth))


def test_missing_values_and_users_text(truth, named, tmp_path):
    table = truth.expression.mask(np.random.default_rng(0).random(truth.expression.shape) < 0.1)
    table.iloc[4] = np.nan
    table = table.rename(columns={"UP1": "<script>$a^$é"})
    options = named(truth) | {"up": ["<script>$a^$é", "UP3", "UP5"]}
    results = pseudotime.fit(table, tmp_path, blanks="missing", **options, **QUICK)
    assert correlation(results, truth.cell_times) > 0.88
    assert results.cells.loc[4, "status"] == "no marker was measured"
    assert results.cells["pseudotime"].count() == len(table) - 1
    assert "<script>$" not in (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;$a^$é" in (tmp_path / "plots/expression.svg").read_text()


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (5, {}, "5 usable cells"),
        (50, {"down": None}, "1 of the markers can be used"),
        (50, {"time": "UP1=12"}, "prior time of 'UP1' is 12"),
        (5001, {"engine": "stan"}, "limit of the stan engine"),
    ],
)
def test_fits_that_are_refused(tmp_path, cells, options, message):
    with pytest.raises(InputError, match=message):
        pseudotime.fit(
            simulate(0, cells).expression, tmp_path / "out", **{"up": "UP1", "down": "DOWN2"} | options
        )
    assert list(tmp_path.iterdir()) == []


def test_timings_come_in_the_users_units(named, tmp_path):
    truth = simulate(4, 400, 4, 1, "baseline")
    hours = pd.DataFrame({"hours": 10 + 48 * truth.cell_times}, truth.expression.index)
    hours.iloc[:0:-1].to_csv(tmp_path / "times.csv")
    options = {"pseudotime": "hours", "time": "UP1=34:20", **named(truth)}
    results = pseudotime.timings(truth.expression, tmp_path / "out", times=tmp_path / "times.csv", **options)
    genes = results.genes.set_index("gene").loc[truth.expression.columns]
    assert (abs(genes["time"] - 10 - 48 * truth.gene_times) < genes["time_upper"] - genes["time_lower"]).all()
    assert len(results.predicted) == 399
    placed = pseudotime.place(tmp_path / "out", truth.expression)
    assert (placed["pseudotime"] - hours["hours"].to_numpy()).abs().median() < 6


def test_placed_cells_match_their_fit_and_ignore_each_other(truth, fitted, tmp_path):
    folder, results = fitted
    together = pseudotime.place(folder, truth.expression, tmp_path)
    assert together["pseudotime"].to_list() == pytest.approx(results.cells["pseudotime"], abs=0.02)
    alone = pseudotime.place(folder, truth.expression.iloc[[77], ::-1])
    assert alone.iloc[0].to_dict() == together.iloc[77].to_dict()
    with pytest.raises(InputError, match="far outside the fit's range"):
        pseudotime.place(folder, 2**truth.expression)
    with pytest.raises(InputError, match="of its range in the fit"):
        pseudotime.place(folder, (truth.expression + truth.expression.min()) / 2)
    with pytest.raises(InputError, match="holds a fit"):
        pseudotime.place(folder, truth.expression, folder)


def test_a_stored_fit_of_format_1_opens(tmp_path):
    stored = Path(__file__).with_name("fit_format_1")
    placed = pseudotime.place(stored, stored / "cells.tsv")
    assert placed["pseudotime"].to_list() == pytest.approx(
        pd.read_table(stored / "cells.tsv")["expected"], abs=1e-4
    )
    about = json.loads(shutil.copy(stored / "fit.json", tmp_path / "fit.json").read_text())
    for change, message in (({"format_version": 2}, "later txinfer"), ({"draws": [[1.0]]}, "damaged")):
        (tmp_path / "fit.json").write_text(json.dumps(about | change))
        with pytest.raises(InputError, match=message):
            pseudotime.place(tmp_path, stored / "cells.tsv")


def test_three_clumps_of_cells_are_three_states():
    rng = np.random.default_rng(0)
    clumps = rng.permutation(np.repeat([0, 1, 2], 900))
    centres = clumps + rng.normal(0, 0.01, len(clumps))
    draws = (centres + rng.normal(0, 0.1, (200, len(clumps)))).astype(np.float32)
    ordering = order_cells(draws.mean(axis=0), draws)
    assert (ordering.states == clumps + 1).mean() > 0.99
    first, second = ordering.cells[[10, 400]]
    assert ordering.consistency[10, 400] == pytest.approx((draws[:, first] > draws[:, second]).mean())


def two_modes(gap):
    """A sampler whose last chain starts in another mode, lower by `gap`, and never leaves it unaided."""
    rng, asked = np.random.default_rng(0), []

    def sampler(draws, earlier, origins):
        asked.append(draws)
        is_away = np.arange(4) == 3 if earlier is None else earlier.values[origins, -1, 1] > 10
        values = rng.normal(size=(4, draws, 2)) + is_away[:, None, None] * [0, 20]
        return Chains(values, rng.normal(size=(4, draws)) - gap * is_away[:, None], np.zeros((4, draws)))

    return sampler, asked


def test_a_chain_in_a_far_worse_mode_is_moved():
    sampler, asked = two_modes(gap=500)
    chains = converge(sampler, Demands(1000, 8000, 1.01, 400), ["a", "b"])
    assert (asked, abs(chains.values).max() < 6) == ([1000, 1000], True)


def test_chains_in_equal_modes_sample_on_and_then_fail():
    sampler, asked = two_modes(gap=0)
    with pytest.raises(NotConvergedError, match=r"different solutions.*for 'b'"):
        converge(sampler, Demands(1000, 8000, 1.01, 400), ["a", "b"])
    assert asked == [1000, 1000, 2000, 4000]


def test_an_unconverged_fit_leaves_no_result(truth, txinfer, tmp_path):
    truth.expression.to_csv(tmp_path / "t.csv")
    flags = "--up=UP1,UP3", "--down=DOWN2", "--draws=100", "--max-draws=200", "--max-r-hat=1.0001"
    printed = txinfer("pseudotime", "fit", tmp_path / "t.csv", *flags, "-o", tmp_path / "out", code=2).stderr
    assert "100 more draws a chain" in printed
    assert "has not converged at the limit of 200 draws" in printed
    assert not (tmp_path / "out").exists()
