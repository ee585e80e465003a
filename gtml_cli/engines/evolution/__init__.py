"""The replicator dynamic: its paths, and where it can rest."""
