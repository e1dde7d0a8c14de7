import sys


def check(answer):
    sys.exit(0 if "ask" in answer else 1)
