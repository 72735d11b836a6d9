"""The command line. Everything slow is imported inside a command, so that --help is quick."""

import os
import signal
import sys

import typer

from duckhui.cli.commands import app
from duckhui.cli.flags import in_flag_terms
from duckhui.errors import Error
from duckhui.report.tables import visible
from duckhui.runtime import interrupts


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # A scheduler's stop then leaves no copy of the sales behind.
    interrupts.also_on(signal.SIGTERM)
    try:
        status = app(prog_name="duckhui", standalone_mode=False)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except Error as error:
        is_sql = sys.argv[1:2] == ["sql"]
        status = _fail(str(error) if is_sql else in_flag_terms(str(error)), 1)
    except Exception as error:
        if not hasattr(error, "format_message"):  # Typer does not export its class of usage errors.
            raise
        message = error.format_message()
        status = _fail(f"{message} See --help.", 2) if message else 0
    sys.exit(status or 0)


def _fail(message: str, status: int) -> int:
    print(f"duckhui: {visible(' '.join(message.splitlines()))}", file=sys.stderr)
    return status
