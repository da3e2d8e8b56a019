"""Frames to outlined, weighed animals; export."""
