"""Subsampling, the LSGAN and its fidelity."""
