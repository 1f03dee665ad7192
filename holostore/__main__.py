"""The `holostore` program."""

import gc
import sys


def main() -> None:
    # Importing makes no garbage, and looking for some in it, then and at exit, is a tenth of a cold start.
    gc.disable()
    from . import cli

    gc.freeze()
    gc.enable()
    cli.main(sys.argv[1:])


if __name__ == "__main__":  # Hermes runs every module beside __init__.py when it loads the plugin
    main()
