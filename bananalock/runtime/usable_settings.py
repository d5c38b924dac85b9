"""The settings for work that must go on while their file is broken: `doctor`, and locking after a crash."""

from bananalock.errors import UserError
from bananalock.runtime.options import Options
from bananalock.settings import file
from bananalock.settings.schema import DEFAULTS, Settings, changed


def usable_settings(options: Options) -> Settings:
    try:
        return file.load(options.home, options.overrides)
    except UserError:
        return changed(DEFAULTS, options.overrides)
