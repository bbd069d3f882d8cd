"""The HTML report: an audit as one file that works offline."""
