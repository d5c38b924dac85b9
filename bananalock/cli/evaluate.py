"""`evaluate`."""

import io
from argparse import Namespace
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from bananalock.auth.evaluation import Scores, Trial, photos_by_person
from bananalock.auth.portraits import read_portraits, score
from bananalock.cli.models import models_folder
from bananalock.cli.output import remark, say
from bananalock.errors import UserError
from bananalock.home import check_writable, write_private
from bananalock.models.extra.install import needed
from bananalock.runtime.options import Options
from bananalock.settings import file

FALSE_ACCEPT_RATES = ("1e-4", "1e-5")


def _plot(scores: Scores, threshold: float, path: Path) -> None:
    from matplotlib.figure import Figure

    least = 1 / len(scores.impostor)
    rates = np.geomspace(least, 0.5, 200)
    figure = Figure((6, 4), dpi=150, layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Strangers accepted", ylabel="Owners refused (%)")
    axes.plot(rates, [100 * scores.frr_at(rate) for rate in rates])
    point = max(scores.far(threshold), least), 100 * scores.frr(threshold)
    axes.plot(*point, "o", label=f"match_threshold = {threshold:g}")
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    write_private(path, picture.getvalue())


def evaluate(options: Options, given: Namespace) -> None:
    threshold = file.load(options.home, options.overrides).match_threshold
    people = photos_by_person(given.folder)
    if given.plot:
        if not find_spec("matplotlib"):
            raise UserError("--plot needs matplotlib. Install BananaLock with its `plot` extra.")
        if given.plot.suffix.lower() != ".png":
            raise UserError(f"--plot writes a PNG file, so {given.plot} must end in .png.")
        check_writable(given.plot.resolve().parent)
    if needed(models_folder(options)):
        remark("An extra model is missing or damaged, so only the built-in models are measured.")
    paths = [path for own in people.values() for path in own]
    portraits = iter(
        list(
            tqdm(
                read_portraits(paths, models_folder(options)),
                total=len(paths),
                unit="photo",
                disable=None,
                leave=False,
            )
        )
    )
    trial = Trial({name: list(islice(portraits, len(own))) for name, own in people.items()})
    scores = score(trial)
    at = {rate: scores.frr_at(float(rate)) for rate in FALSE_ACCEPT_RATES}
    far, frr, undetected = scores.far(threshold), scores.frr(threshold), len(paths) - len(trial.found)
    genuine, impostor = len(scores.genuine), len(scores.impostor)
    if given.json:
        counts = {"genuine": genuine, "impostor": impostor, "undetected": undetected}
        say(given, "", {"far": far, "frr": frr, "frr_at_far": at, **counts, "threshold": threshold})
    else:
        print(
            f"{genuine:,} comparisons with the right person, {impostor:,} with a stranger, "
            f"{undetected:,} photos with no face"
        )
        print(
            f"At match_threshold {threshold:g}: {far:.2g} of strangers accepted, {frr:.1%} of owners refused"
        )
        for rate, refused in at.items():
            few = " (too few comparisons to be reliable)" if impostor * float(rate) < 1 else ""
            print(f"With {rate} of strangers accepted: {refused:.1%} of owners refused{few}")
    if given.plot:
        _plot(scores, threshold, given.plot)
