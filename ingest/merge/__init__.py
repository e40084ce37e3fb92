"""Pure functions that say what counts, given all feeds' rows. docs/architecture.md has the rules."""
