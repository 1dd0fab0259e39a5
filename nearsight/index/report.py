"""What indexing says that it did."""

from collections import Counter
from dataclasses import dataclass, field

from nearsight.files.folders import Skipped
from nearsight.files.label_matching import Labels
from nearsight.index_store.trash import TrashItem


@dataclass
class IndexReport:
    """What one call of `index` or `upload` did. Copies and moved files cost no computing.

    Attributes:
        added: The number of new and changed files.
        unchanged: Of those that were as before.
        moved: Of those that were renamed or moved.
        removed: Of the images whose files are gone.
        labelled: Of the images that labels files named.
        fields: How many images got each field from them.
        renewed: Of those that an earlier version may have misread, and that were read again.
        excluded: Of the files and folders that match a pattern of `exclude`.
        ignored: Of those that are hidden, or are no pictures.
        labels_files: Tables in the indexed folders that would change categories or fields. Give one
            to `import_labels` to use it.
        skipped: What was left out, and why.
        label_problems: The rows of labels files that were not used, or are in doubt.
        trash_item: Brings back the values that those files changed, if they changed any.

    Example:
        >>> photos.index("pictures").added
    """

    added: int = 0
    unchanged: int = 0
    moved: int = 0
    removed: int = 0
    labelled: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    label_problems: list[Skipped] = field(default_factory=list)
    renewed: int = 0
    excluded: int = 0
    ignored: int = field(default=0, compare=False)
    labels_files: list[str] = field(default_factory=list)
    fields: dict[str, int] = field(default_factory=dict)
    trash_item: TrashItem | None = field(default=None, compare=False)

    def add_labels(self, labels: Labels) -> None:
        """Count what one more labels file did."""
        self.labelled += len(labels.paths)
        self.fields = dict(Counter(self.fields) + Counter(labels.fields))
        self.label_problems += labels.problems
