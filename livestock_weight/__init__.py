"""Outline and weigh farm animals from a camera."""
