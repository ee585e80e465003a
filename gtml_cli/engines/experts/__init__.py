"""Repeated play: a rule weighs actions, sees their losses, and weighs them again."""
