"""From records to selected, weighted features."""
