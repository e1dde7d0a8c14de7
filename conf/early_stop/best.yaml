# Drops a model once another is shown to beat it, and stops when one is left.
goal: best
margin: 0.0           # also stop at differences that are shown to be smaller than this
