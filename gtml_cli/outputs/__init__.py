"""A Report as terminal text, JSON, a trace or a figure. Nothing here knows a command."""
