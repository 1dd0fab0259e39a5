"""What is known of some images beyond a snapshot's columns. It is loaded when first asked for."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nearsight.files.values import names
from nearsight.files.values.names import Value
from nearsight.index_store import fields, images, metadata
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.images import FileRow
from nearsight.loading.metadata import is_untouched, read_original


@dataclass(frozen=True)
class Details:
    """It serves the images of one page or result, so that they share one transaction."""

    store: CollectionStore
    ids: Sequence[int]
    digests: Sequence[str]

    @cached_property
    def _stored(self) -> tuple[dict[str, dict[str, Any]], dict[int, dict[str, Any]]]:
        with self.store.session() as session:
            embedded = metadata.of_digests(session, self.digests)
            found = fields.of_images(session, self.ids)
        given: dict[int, dict[str, Any]] = {}
        values = json.loads(f"[{','.join(value for _, _, value in found)}]")
        for (image, name, _), value in zip(found, values, strict=True):
            own = given.setdefault(image, {})
            if name.startswith(names.IN_SET):
                own.setdefault("set", []).append(name.removeprefix(names.IN_SET))
            else:
                own[name] = value
        return embedded, given

    @cached_property
    def _rows(self) -> dict[int, FileRow]:
        with self.store.session() as session:
            return images.with_ids(session, self.ids)

    def given(self, image: int) -> dict[str, Value]:
        """The fields and sets that people gave an image."""
        return self._stored[1].get(image, {})

    def fields(self, image: int, digest: str, file: Path) -> dict[str, Value]:
        """What its file says, unless people have said otherwise."""
        embedded = self._stored[0]
        if digest not in embedded and image in self._rows:
            embedded[digest] = read_original(self._rows[image], file) or {}
        return embedded.get(digest, {}) | self.given(image)

    def is_untouched(self, image: int, status: os.stat_result) -> bool:
        return image in self._rows and is_untouched(self._rows[image], status)
