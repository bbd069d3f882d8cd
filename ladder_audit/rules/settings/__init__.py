"""Every setting of a rule set, in a file for each family, and the way to declare one of your own."""

from ladder_audit.rules.settings.declaring import setting, setting_names
from ladder_audit.rules.settings.model import Settings

__all__ = ["Settings", "setting", "setting_names"]
