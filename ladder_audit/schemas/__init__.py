"""The Pandera models that say what a valid log is, and the files that are generated from them."""
