"""What `boost` and `classify` share: how a table becomes features, and the model file."""
