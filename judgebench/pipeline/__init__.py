"""The pipeline that tasks share."""
