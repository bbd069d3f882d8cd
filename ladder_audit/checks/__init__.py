"""The built-in checks, in a folder for each family of rules."""
