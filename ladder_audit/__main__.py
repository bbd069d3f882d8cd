"""Lets `python -m ladder_audit` run the command line."""

from ladder_audit.cli.program import main

main()
