"""Logs results to MLflow, and reads its traces."""
