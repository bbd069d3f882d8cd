"""Reading logs: `load` turns files and frames into a validated `Log`."""
