"""Trainings from recipe to scores, and the papers' tables."""
