"""What people see: charts, reports, terminal text and data formats."""
