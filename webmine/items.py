"""What passes through the pipelines."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Page:
    """A page, as pipelines and feeds (-O) get it."""

    url: str
    title: str = ""
    published: str | None = None  # an ISO date
    text: str = ""
    word_count: int = 0
    fields: dict[str, Any] = field(default_factory=dict)
    keywords: list[dict[str, Any]] = field(default_factory=list)  # each that it ranks for, with its counts

    # Most pipelines are written for the dict that their spider yields, whose other keys are now in `fields`.

    def keys(self) -> list[str]:
        return list(Page.__annotations__)

    def __contains__(self, name: str) -> bool:
        return name in Page.__annotations__ or name in self.fields

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name) if name in Page.__annotations__ else self.fields[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if name in Page.__annotations__:
            setattr(self, name, value)
        else:
            self.fields[name] = value

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401
