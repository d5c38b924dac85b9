"""`models`."""

import os
from argparse import Namespace
from pathlib import Path

from bananalock.cli.output import remark, say
from bananalock.errors import UserError
from bananalock.models.extra import files
from bananalock.models.extra.install import install, needed
from bananalock.runtime.options import Options
from bananalock.settings.file import load


def models_folder(options: Options) -> Path:
    return files.folder(load(options.home, options.overrides).models_dir)


def _megabytes(size_bytes: int) -> str:
    return f"{size_bytes / 1e6:.1f} MB"


def listing(options: Options, given: Namespace) -> None:
    folder = models_folder(options)
    if not given.json:
        say(given, f"In {folder}:", {})
    for file, state in files.states(folder).items():
        fields = {
            "name": file.name,
            "model": file.model,
            "state": state,
            "path": str(folder / file.name),
            "url": file.url,
            "licence": file.licence,
            "size_bytes": file.size_bytes,
            "sha256": file.sha256,
        }
        about = f"{file.model} {file.purpose} ({_megabytes(file.size_bytes)}, {file.licence})"
        say(given, f"{state:<9}  {about}", fields)
        if not given.json:
            say(given, f"{'':<9}  {file.url}", {})


def fetch(options: Options, given: Namespace) -> None:
    folder = models_folder(options)
    source: Path | None = given.source
    if wanted := needed(folder):
        from tqdm import tqdm  # slow to import, and other commands import this file

        if source is not None and not os.path.isdir(source):  # noqa: PTH112, as Path's can raise
            raise UserError(f"{source} is not a folder. Name the folder that holds the model files.")
        total = sum(file.size_bytes for file in wanted)
        remark(f"{'Downloading' if source is None else 'Copying'} {_megabytes(total)} into {folder}:")
        for file in wanted:
            origin = file.url if source is None else source / file.name
            remark(f"  {origin} ({_megabytes(file.size_bytes)}, {file.licence})")
        with tqdm(total=total, unit="B", unit_scale=True, disable=None, leave=False) as bar:

            def show(done: int, _: int) -> None:
                bar.update(done - bar.n)

            install(folder, source, show)
        from bananalock.models.extra.loading import load as convert  # slow to import

        convert(folder)  # now, so that a running app does not have to
    if given.json:
        listing(options, given)
    else:
        say(given, f"The models are {'now' if wanted else 'already'} installed in {folder}.", {})
