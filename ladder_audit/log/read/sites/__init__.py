"""Game servers' own JSON exports. Each module has `NAME`, `is_game` and `as_game`, and may add `review`."""
