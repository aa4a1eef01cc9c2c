"""What a crawl found new, changed and gone: differences, digests and earlier versions."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.changes.digest_files import write_digest
    from webmine.features.changes.news import Digest, News, NewsKind
    from webmine.features.changes.queries.reading import load_digest
    from webmine.features.changes.schema import digests
else:
    __getattr__ = import_on_use(__name__)
