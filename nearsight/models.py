"""Which pretrained models some probes need, whether they are here, and getting them."""

from collections.abc import Callable, Iterable

from nearsight.engine.models import dinov2, siglip2, weights
from nearsight.engine.models.weights import Weights
from nearsight.engine.probes import PROBE_SETS, probe_set
from nearsight.progress import Progress, Reporter, quiet, reporter

# By probe set. Each is downloaded in this order.
MODELS = {"subject": (dinov2.WEIGHTS, siglip2.WEIGHTS), "semantic": (dinov2.WEIGHTS,)}
_MEGABYTE = 10**6


def needed_by(probes: Iterable[str]) -> list[Weights]:
    """The models that compute any of the probes with these names."""
    names = set(probes)
    sets = [it for it in MODELS if it in PROBE_SETS and names & PROBE_SETS[it].scales.keys()]
    return list(dict.fromkeys(model for name in sets for model in MODELS[name]))


def _named(probes: str) -> list[Weights]:
    return list(MODELS.get(probes) or needed_by(probe_set(probes).scales))


def download_size(probes: str = "subject") -> int:
    """How many bytes must still be downloaded before some probes can be used. 0 if none must.

    Args:
        probes: A probe set, or probes joined by commas.

    Example:
        >>> ns.download_size("perceptual")
        0
    """
    return sum(model.lacking() for model in _named(probes))


def download(probes: str = "subject", progress: Reporter = quiet) -> None:
    """Download the models that some probes need, going on from where an earlier attempt stopped.

    Args:
        probes: A probe set, or probes joined by commas.
        progress: Is told how many megabytes have come. If it raises, the download stops.

    Example:
        >>> ns.download("semantic")
    """
    models = _named(probes)
    report = _counting(models, reporter(progress))
    for model in models:
        model.download(report)


def require(probes: Iterable[str], progress: Reporter) -> None:
    """Before work on many threads: download on this one, where it can be watched and stopped."""
    models = needed_by(probes)
    report = None if progress is quiet else _counting(models, progress)
    for model in models:
        model.require(report)


def never_download_on_first_use() -> None:
    """From now on in this process, only `download` does. A link to a page must not start one."""
    weights.downloads_on_first_use = False


def _counting(models: list[Weights], progress: Reporter) -> Callable[[], None]:
    size = sum(model.lacking() for model in models)
    stage, total = "Megabytes downloaded", -(-size // _MEGABYTE)

    def report() -> None:
        left = sum(model.lacking() for model in models) // _MEGABYTE
        progress(Progress(stage, max(total - left, 0), total))

    return report
