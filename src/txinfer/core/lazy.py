"""Importing an analysis's numeric libraries on first use, so that help does not wait for them."""

import importlib
from collections.abc import Callable, Collection
from typing import Any


def from_api(package: str, names: Collection[str]) -> Callable[[str], Any]:
    """A package's `__getattr__`, which takes these names from its `api` module."""

    def attribute(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{package}.api"), name)

    return attribute
