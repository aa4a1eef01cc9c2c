"""Numbers in sentences."""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "page"), counted(1200, "category", "categories")
    ('1 page', '1,200 categories')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
