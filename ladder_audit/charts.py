"""`la.charts`: plain Altair charts, which can be changed, combined or shown in a notebook."""

from ladder_audit.present.charts.bump_chart import bump
from ladder_audit.present.charts.defenses_chart import defenses
from ladder_audit.present.charts.evidence_chart import evidence
from ladder_audit.present.charts.export import save
from ladder_audit.present.charts.findings_chart import findings
from ladder_audit.present.charts.published_chart import published
from ladder_audit.present.charts.trajectory_chart import ratings, trajectory
from ladder_audit.present.charts.vacation_days_chart import vacation_days

__all__ = ["bump", "defenses", "evidence", "findings", "published", "ratings", "save", "trajectory", "vacation_days"]
