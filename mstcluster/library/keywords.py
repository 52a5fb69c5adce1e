"""A job's declared options, shown as the keywords of its function."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from mstcluster.errors import as_keyword, spell
from mstcluster.settings.commands import options_for

F = TypeVar("F", bound=Callable[..., Any])


def keywords_of(command: str) -> Callable[[F], F]:
    """Fill in the signature and the docstring of a function that takes `**options`."""

    def describe(function: F) -> F:
        options, signature = options_for(command), inspect.signature(function)
        named = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
            for name in options
            if name not in signature.parameters
        ]
        lines = [
            textwrap.fill(f"{name}: {spell(entry.help, as_keyword)}", 96, subsequent_indent="    ")
            for name, entry in options.items()
        ]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Keywords:", *lines])
        function.__signature__ = signature.replace(parameters=[*named, *keywords])  # type: ignore[attr-defined]
        return function

    return describe
