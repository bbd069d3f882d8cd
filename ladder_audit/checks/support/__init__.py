"""What several checks share. No check is defined here."""
