"""Checks on the rules that apply each midnight: defenses, inactivity and idleness."""
