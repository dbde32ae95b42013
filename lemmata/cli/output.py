"""What the command line prints."""

import errno
import os
import sys

from ..core import UsageError
from ..report.wording import one_line


def describe(error: UsageError) -> str:
    """Each cause on its own line. A quoted formula keeps its carets under it."""
    causes = ("\n  | ".join(map(one_line, str(cause).split("\n"))) for cause in error.args)
    return "\n".join(f"lemmata: {cause}" for cause in causes)


def show(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # `| head` must not change the exit status. Windows calls a broken pipe EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise UsageError(f"cannot write the output: {error.strerror}") from error
