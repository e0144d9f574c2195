"""`python -m swarmseg`."""

from swarmseg.cli import main

main()
