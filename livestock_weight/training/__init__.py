"""The one loop, and the run folder."""
