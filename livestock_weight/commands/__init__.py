"""One thin module per verb: config in, library call, summary out."""
