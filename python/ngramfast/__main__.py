"""Lets `python -m ngramfast` run the command line."""

import sys

from ngramfast.cli import main

if __name__ == "__main__":
    sys.exit(main())
