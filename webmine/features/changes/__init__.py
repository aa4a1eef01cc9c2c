"""What a crawl found new, changed and gone: differences, digests and earlier versions."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.changes.comparing import Comparison
    from webmine.features.changes.digest_files import write_digest
    from webmine.features.changes.history import HEADINGS, Digest, Entry, load_digests
    from webmine.features.changes.kinds import Kind
    from webmine.features.changes.noting import note_changes
    from webmine.features.changes.recording import Closing, set_failure
    from webmine.features.changes.schema import changes, digests, page_versions, uncompared_pages
    from webmine.features.changes.tier_moves import note_tier_moves
else:
    __getattr__ = import_on_use(__name__)
