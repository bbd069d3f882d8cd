"""Altair charts. Each is a plain chart that can be changed, combined or shown in a notebook."""

from ladder_audit.present.charts import notebook
from ladder_audit.present.charts.agreement import published
from ladder_audit.present.charts.away import vacation_days
from ladder_audit.present.charts.careers import ratings, trajectory
from ladder_audit.present.charts.defending import defenses
from ladder_audit.present.charts.export import save
from ladder_audit.present.charts.incidents import findings
from ladder_audit.present.charts.leaders import bump
from ladder_audit.present.charts.weights import evidence

__all__ = ["bump", "defenses", "evidence", "findings", "published", "ratings", "save", "trajectory", "vacation_days"]

notebook.use_unless_chosen()
