"""Two runs against each other: did it get worse?"""
