"""Bayes' rule: the shared update, with likelihoods as its factors."""
