"""Protocols, data regimes and the training loop."""
