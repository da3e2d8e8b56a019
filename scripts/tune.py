"""The same program as `livestock-weight tune`."""

from livestock_weight.commands.cli import main

if __name__ == "__main__":
    main("tune")
