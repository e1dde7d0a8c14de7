"""Two runs against each other: did it get worse?"""

from judgebench.tasks.compare.task import Compare as Compare
