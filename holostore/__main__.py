"""The `holostore` program."""

import gc
import os
import sys
from contextlib import suppress


def main() -> None:
    # Importing makes no garbage, and looking for some in it slows a cold start.
    gc.disable()
    from . import cli

    gc.freeze()
    gc.enable()
    try:
        cli.main(sys.argv[1:])
    except SystemExit as end:
        if not isinstance(end.code, int):
            raise
        # Every store is closed by now, and taking the interpreter apart would be a tenth of the run.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(end.code)


if __name__ == "__main__":  # Hermes runs every module beside __init__.py when it loads the plugin
    main()
