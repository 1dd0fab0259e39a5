"""Find a model's weights, and make sure that they are the ones that stored values came from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from nearsight.engine.arrays import Array
from nearsight.errors import NearsightError

_FILE = "model.safetensors"


@dataclass(frozen=True)
class Weights:
    """One commit of a repository on the Hugging Face hub.

    `checksum` is the SHA-256 of the tensors' names and values, in order of name. It leaves out
    the file's header, which differs in a copy that `save_pretrained` wrote.
    """

    repository: str
    revision: str
    checksum: str

    def read(self, folder: str | None) -> dict[str, Array]:
        """The tensors by name: from NEARSIGHT_MODEL's `folder`, or else downloaded once."""
        from safetensors import SafetensorError
        from safetensors.numpy import load

        if folder:
            file = Path(folder, _FILE).expanduser()
            remedy = f"Set NEARSIGHT_MODEL to a folder that holds {self.repository}, or unset it."
        else:
            file = self._downloaded()
            remedy = f"Delete {file.resolve()}, and it is downloaded again."
        try:
            tensors: dict[str, Array] = load(file.read_bytes())
        except OSError as error:
            raise NearsightError(f"{file} cannot be read ({error.strerror}). {remedy}") from error
        except SafetensorError as error:
            raise NearsightError(f"{file} is cut off or damaged. {remedy}") from error
        except (KeyError, TypeError):  # A type of number that NumPy lacks, so another model.
            tensors = {}
        digest = hashlib.sha256()
        for name in sorted(tensors):
            digest.update(name.encode() + tensors[name].tobytes())
        if digest.hexdigest() != self.checksum:
            raise NearsightError(
                f"{file} does not hold the weights of {self.repository} at {self.revision[:7]}, "
                f"and other weights would not match stored signatures. {remedy}"
            )
        return tensors

    def _downloaded(self) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, _FILE, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        try:
            # The client's own user agent would tell the hub what else is installed here.
            headers = {"user-agent": "nearsight"}
            return Path(
                hf_hub_download(self.repository, _FILE, revision=self.revision, headers=headers)
            )
        except Exception as error:  # Its errors share no type, and vary with its HTTP client.
            cause = str(error).partition("\n")[0]
            raise NearsightError(
                f"The model {self.repository} cannot be downloaded; connect to the internet, or "
                f"set NEARSIGHT_MODEL to a folder that holds it. ({cause})"
            ) from error
