"""What a command says besides its result."""

import re
import sys
from collections.abc import Sequence

_N_EXAMPLES = 5
_OPTIONS = {
    "max_iter=": "",
    "max_iter": "--sweeps",
    "min_df": "--min-documents",
    "max_df": "--max-share",
    "stop_words": "--stop-words",
    "token_pattern": "--token-pattern",
}


def with_option_names(message: object) -> str:
    """A message of the library, with the command line's options in place of its parameters."""
    return re.sub("|".join(_OPTIONS), lambda name: _OPTIONS[name[0]], str(message))


def tell(message: object) -> None:
    """Messages stay out of standard output, which holds the result."""
    print(message, file=sys.stderr)


def tell_count(what: str, items: Sequence[object]) -> None:
    """Say how many of something there are, if any, and name the first few."""
    if items:
        examples = ", ".join(map(repr, items[:_N_EXAMPLES]))
        tell(f"{what}: {len(items):,} ({examples}{', ...' if len(items) > _N_EXAMPLES else ''}).")
