"""Calling the system's C libraries."""

import ctypes
from collections.abc import Callable
from typing import Any


def declare(library: ctypes.CDLL, name: str, result: type | None, *arguments: type) -> Callable[..., Any]:
    """Left undeclared, ctypes takes every number for a C int, which cuts handles and pointers in half."""
    function = library[name]
    function.restype, function.argtypes = result, arguments
    return function
