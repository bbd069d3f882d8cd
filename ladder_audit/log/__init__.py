"""Read files and data frames into a validated `Log`."""
