"""The HTML report and the case file: an audit, or part of one, as one file that works offline."""
