"""Errors that are meant for the user to read."""


class UserError(Exception):
    """One line that names the cause and the remedy. The command line exits with `exit_status`."""

    exit_status = 2


class Refused(UserError):
    """The request was understood and turned down."""

    exit_status = 1
