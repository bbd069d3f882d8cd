"""Open what a load was given, and decide which file or sheet is which table."""
