"""One thin module per pipeline stage; the only readers of params.yaml."""
