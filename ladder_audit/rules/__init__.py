"""Rule sets: validated settings, from presets or from a club's own TOML file."""
