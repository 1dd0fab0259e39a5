"""Find a model's weights, and make sure that they are the ones that stored values came from."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from nearsight.engine.arrays import Array
from nearsight.engine.forks import ForkSafeLock
from nearsight.engine.models.download import Published, download, in_words, lacking
from nearsight.errors import NearsightError

TENSORS = "model.safetensors"
_REPORTS = 10  # Lines that are logged during a download that nobody else is showing.
_MARKS: set[str] = set()
_announcing = ForkSafeLock()

downloads_on_first_use = True  # The dashboard turns this off, as it downloads on a press alone.


def local_folder() -> Path | None:
    folder = os.environ.get("NEARSIGHT_MODEL")
    return Path(folder).expanduser() if folder else None


@dataclass(frozen=True, eq=False)
class Weights:
    """One commit of a repository on the Hugging Face hub.

    `checksums` has a SHA-256 for each part that is loaded alone, by how its tensors' names start.
    It covers those names and their values, in order of name, and leaves out the file's header,
    which differs in a copy that `save_pretrained` wrote. `mark` is a tensor of its alone.
    """

    repository: str
    revision: str
    files: Sequence[Published] = field(repr=False)
    checksums: Mapping[str | tuple[str, ...], str] = field(repr=False)
    mark: str = field(repr=False)

    def __post_init__(self) -> None:
        _MARKS.add(self.mark)

    @property
    def identity(self) -> str:
        return f"{self.repository}@{self.revision}"

    @property
    def folder(self) -> Path:
        """Where its files are, or will be."""
        return self._local() or self._cached()

    def _cached(self) -> Path:
        from huggingface_hub.constants import HF_HUB_CACHE

        name = f"models--{self.repository.replace('/', '--')}"
        return Path(HF_HUB_CACHE, name, "snapshots", self.revision)

    def _local(self) -> Path | None:
        """NEARSIGHT_MODEL's folder for this model. None if it has only another of Nearsight's."""
        from safetensors import SafetensorError, safe_open

        if (folder := local_folder()) is None:
            return None
        if os.path.isdir(inner := folder / self.repository.partition("/")[2]):  # noqa: PTH112
            return inner
        with suppress(OSError, SafetensorError), safe_open(folder / TENSORS, "np") as file:
            if (_MARKS - {self.mark}).intersection(file.keys()):
                return None
        return folder

    def lacking(self) -> int:
        """The bytes that are still to be downloaded. A local folder is never added to."""
        if self._local():
            return 0
        return sum(lacking(file, self._cached() / file.name) for file in self.files)

    def download(self, report: Callable[[], object]) -> None:
        """Get what is lacking. `report` is called often, and may raise to stop the download."""
        if self.lacking():
            from huggingface_hub import hf_hub_url

            for file in self.files:
                url = hf_hub_url(self.repository, file.name, revision=self.revision)
                download(url, file, self._cached() / file.name, report)

    def require(self, report: Callable[[], object] | None = None) -> None:
        """On first use, announce the download and make it. With no `report`, log its progress."""
        if not (size := self.lacking()):
            return
        what = f"the model {self.repository} ({in_words(size)})"
        if not downloads_on_first_use:
            raise NearsightError(
                f"This needs {what}, which is not downloaded yet. The Search page offers it when "
                "you search with the probes that use it."
            )
        log, told = logging.getLogger("nearsight"), {0}

        def log_progress() -> None:
            if (step := _REPORTS * max(size - self.lacking(), 0) // size) not in told:
                told.add(step)
                log.warning("Downloaded %d%%", 100 * step // _REPORTS)

        with _announcing:  # Other threads that need it wait here, and then have nothing to say.
            if self.lacking():
                log.warning("Downloading %s to %s. This happens once.", what, self.folder)
                self.download(report or log_progress)

    def path(self, name: str) -> Path:
        self.require()
        return self.folder / name

    def _refusal(self, name: str, fault: str) -> NearsightError:
        file = self.folder / name
        if self._local():
            remedy = f"Set NEARSIGHT_MODEL to a folder that holds {self.repository}, or unset it."
        else:
            remedy = f"Delete {file.resolve()}, and it is downloaded again."
        return NearsightError(f"{file} {fault}. {remedy}")

    def _other(self, name: str) -> NearsightError:
        return self._refusal(
            name,
            f"does not hold the weights of {self.repository} at {self.revision[:7]}, and other "
            "weights would not match stored signatures",
        )

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        from safetensors import SafetensorError, safe_open

        path = self.path(TENSORS)
        try:
            path.open("rb").close()  # Python's errors say why, and those of `safe_open` do not.
            with safe_open(path, "np") as file:
                yield file
        except OSError as error:
            raise self._refusal(TENSORS, f"cannot be read ({error.strerror})") from error
        except SafetensorError as error:
            raise self._refusal(TENSORS, "is cut off or damaged") from error
        except (TypeError, AttributeError) as error:  # A type of number that NumPy lacks.
            raise self._other(TENSORS) from error

    def read(self, part: str | tuple[str, ...] = "") -> dict[str, Array]:
        """The tensors of one of the parts in `checksums`, by name."""
        with self._opened() as file:
            names = sorted(name for name in file.offset_keys() if name.startswith(part))
            tensors = {name: file.get_tensor(name) for name in names}
        digest = hashlib.sha256()
        for name, tensor in tensors.items():
            digest.update(name.encode())
            digest.update(tensor.ravel().view(np.uint8).data)
        if digest.hexdigest() != self.checksums[part]:
            raise self._other(TENSORS)
        return tensors

    def check(self) -> None:
        """Raise what using the model would, if its files are not right."""
        for part in self.checksums:
            self.read(part)
        for file in self.files:
            if file.name != TENSORS:
                self.content(file)

    def rows(self, name: str, wanted: Sequence[int], shape: Sequence[int]) -> Array:
        """Some rows of a table of this `shape`, which is too large to read whole."""
        with self._opened() as file:
            if name not in file.offset_keys() or file.get_slice(name).get_shape() != list(shape):
                raise self._other(TENSORS)
            return np.vstack([file.get_slice(name)[row : row + 1] for row in wanted])

    def content(self, file: Published) -> bytes:
        """One of its small files."""
        try:
            content = self.path(file.name).read_bytes()
        except OSError as error:
            raise self._refusal(file.name, f"cannot be read ({error.strerror})") from error
        if hashlib.sha256(content).hexdigest() != file.sha256:
            raise self._refusal(file.name, "is cut off, damaged or from another model")
        return content
