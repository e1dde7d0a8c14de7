"""Makes the calls of steps 2 and 3 side by side, each as soon as what it needs exists.

The steps themselves then run in order and find every reply at hand, so no result depends on the timing.
"""
