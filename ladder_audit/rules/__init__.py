"""Rule sets: validated settings, from presets or from a club's own TOML file."""

from ladder_audit.bundled import preset_names
from ladder_audit.rules.reading import Rules, rule_set
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.rules.settings import Settings

__all__ = ["RuleSet", "Rules", "Settings", "preset_names", "rule_set"]
