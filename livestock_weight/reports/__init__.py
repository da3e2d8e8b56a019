"""Summaries and figures."""
