"""One module a command, holding a Click command of the same name."""
