"""From texts to selected, weighted terms."""
