"""Checks on the rules that apply each midnight: defenses and inactivity."""
