"""Results as text for a terminal and as HTML for a notebook, one file for each kind of result."""
