"""The replay: from a log and a rule set to a `History`."""
