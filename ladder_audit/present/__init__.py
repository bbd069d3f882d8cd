"""What people see: charts, terminal text and data formats."""
