"""Deciding whether an audit passes, given a baseline and waivers."""
