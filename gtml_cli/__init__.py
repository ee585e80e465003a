"""Games, learning and evolution, each answer with its guarantee."""

__version__ = "0.2.0"
