from ladder_audit.tables import *  # noqa: F403
