"""The `chomp` command."""

import signal
import sys

from . import _native


def main() -> None:
    """Run the command that the process's arguments name."""
    # Python's own handler would hold a Ctrl-C back until the command returned. It sets none if the signal is ignored.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_command(["chomp", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
