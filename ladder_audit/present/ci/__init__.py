"""An audit in the formats that CI systems read. Users' text stays text in each."""
