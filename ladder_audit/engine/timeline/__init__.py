"""What happened in a log, and in what order, before any rule is applied."""
