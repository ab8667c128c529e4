"""The command line: arguments, readers, commands and results, in the order they are used."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from ._arguments import make_parser
from ._messages import tell, with_option_names


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = make_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # the locale's may lack the documents' letters
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell(with_option_names(message))
            options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError, MemoryError) as error:
        tell(f"sklearn-ftm: error: {error}")
        return 1
    except KeyboardInterrupt:
        tell("sklearn-ftm: interrupted")
        return 130
    return 0
