"""Several judges as one rater: juries and cascades."""
