"""A search as a page asks for it. It is the key under which its result is kept."""

from dataclasses import dataclass, replace

import nearsight as ns
from nearsight.dashboard import downloading, waiting
from nearsight.dashboard.question import NamedPicture
from nearsight.search.filters import Filter


@dataclass(frozen=True)
class PageSearch:
    """`described` is how many pictures a model has done, if the page shows its progress already."""

    like: tuple[NamedPicture, ...]
    settings: ns.ResolvedSettings
    top: int
    unlike: tuple[NamedPicture, ...] = ()
    filters: tuple[Filter, ...] = ()
    described: int | None = None

    @property
    def box(self) -> tuple[int, ...] | None:
        return self.like[0].box

    def agrees(self, hit: ns.Hit) -> bool | None:
        """Whether a hit is in a wanted example's category, if both have one."""
        wanted = {it.category for it in self.like} - {None}
        return hit.category in wanted if wanted and hit.category else None

    def run(self, collection: ns.Collection) -> ns.Result:
        """Until the result is there, halt the page with its progress."""
        like, unlike = ([it.query for it in some] for some in (self.like, self.unlike))
        request = ns.Request(like, unlike, self.settings, self.filters, self.top)
        key = replace(
            self, described=self.described or downloading.ensure(collection, self.settings)
        )
        return waiting.answer(
            collection, key, "Searching", lambda it: collection.answer(request, it)
        )

    def others(self, collection: ns.Collection) -> ns.Result:
        """The result without the examples themselves, which the page shows beside it."""
        own = {it.key for it in self.like if it.slot == "like"}
        result = replace(self, top=self.top + len(own)).run(collection)
        return replace(result, hits=[it for it in result.hits if it.path not in own][: self.top])
