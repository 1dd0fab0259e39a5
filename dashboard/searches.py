"""A search as a page asks for it. It is the key under which its result is kept."""

from dataclasses import dataclass

import nearsight as ns
from nearsight.dashboard import waiting
from nearsight.dashboard.question import NamedPicture
from nearsight.search.filters import Filter
from nearsight.search.request import with_box


@dataclass(frozen=True)
class PageSearch:
    like: tuple[NamedPicture, ...]
    settings: ns.ResolvedSettings
    top: int
    unlike: tuple[NamedPicture, ...] = ()
    box: tuple[int, ...] | None = None
    filters: tuple[Filter, ...] = ()

    def run(self, collection: ns.Collection) -> ns.Result:
        """Until the result is there, halt the page with its progress."""
        like, unlike = ([it.query for it in some] for some in (self.like, self.unlike))
        request = ns.Request(
            with_box(like, self.box), unlike, self.settings, self.filters, self.top
        )
        waiting.prepare(collection, self.settings)
        title = f"Searching with {self.settings.method.title}"
        return waiting.answer(collection, self, title, lambda it: collection.answer(request, it))
