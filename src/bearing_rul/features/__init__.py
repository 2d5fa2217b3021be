"""Snapshots to feature tables: the one path for training and prediction."""
