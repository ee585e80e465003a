"""Combining the forecasts of experts, by the rules of repeated play."""
