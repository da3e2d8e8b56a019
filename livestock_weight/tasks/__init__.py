"""Each task binds batches, loss, decoding and metrics."""
