"""What a log leaves unknown: rows that it may lack, and the order of things that happened at about the same time."""
