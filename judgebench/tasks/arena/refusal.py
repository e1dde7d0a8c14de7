"""A request that the site turns down."""


class RefusedError(Exception):
    """Only the code reaches the browser, which words it: a free text might hold a model's name."""

    def __init__(self, status: int, code: str) -> None:
        super().__init__(code)
        self.status, self.code = status, code
