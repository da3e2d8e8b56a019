"""The same program as `livestock-weight measure`."""

from livestock_weight.commands.cli import main

if __name__ == "__main__":
    main("measure")
