"""Make engine/keypoints/vocabulary.npz from the sample pictures that come with scikit-image.

None of them is in a benchmark. After running this, raise `VERSION` in engine/keypoints/points.py.
"""

from collections.abc import Iterator

import numpy as np
from scipy.stats import ortho_group
from skimage import data, transform
from sklearn.cluster import KMeans

from nearsight.engine.arrays import Array, Pixels
from nearsight.engine.keypoints.detection import STORED_PIXELS, root_sift, to_grey
from nearsight.engine.keypoints.points import HALF
from nearsight.engine.keypoints.vocabulary import CENTRES, FILE, SIGNATURE_BITS

_PICTURES = "astronaut", "camera", "chelsea", "coffee", "rocket", "coins", "page", "text", "brick"
_WHITENING = 0.25  # Each axis is divided by this power of its variance.
_SPREAD = 6.0  # The standard deviation at which 16 levels, 2 apart, lose least.
# Mirroring a patch reverses the rows of its 4×4 histograms, and the sense of their 8 directions.
_MIRROR = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()


def _views() -> Iterator[Pixels]:
    for picture in [*(getattr(data, it)() for it in _PICTURES), data.stereo_motorcycle()[0]]:
        for pixels in STORED_PIXELS // 2, STORED_PIXELS, 3 * STORED_PIXELS:
            for shear in -0.4, 0.0, 0.4:
                slant = transform.AffineTransform(shear=shear)
                view = transform.warp(to_grey(picture, pixels), slant, mode="reflect")
                yield from (np.rint(255 * it).astype(np.uint8) for it in (view, 1 - view))


def _axes(part: Array, seed: int) -> Array:
    """The main axes, turned so that each has about the same variance."""
    variances, axes = (it[..., -HALF:] for it in np.linalg.eigh(part.T @ part / len(part)))
    return np.asarray(ortho_group.rvs(HALF, random_state=seed) @ (axes / variances**_WHITENING).T)


def main() -> None:
    descriptors = np.vstack([root_sift(view, 400)[1] for view in _views()]).astype(float)
    descriptors = np.vstack([descriptors, descriptors[:, _MIRROR]])
    mean = descriptors.mean(axis=0)
    centred, mirrored = descriptors - mean, descriptors[:, _MIRROR] - mean
    axes = np.vstack([_axes((centred + mirrored) / 2, 0), _axes((centred - mirrored) / 2, 1)])
    axes *= _SPREAD / (centred @ axes.T).std()
    halves = np.hsplit(centred @ axes.T, 2)
    centres = [
        KMeans(CENTRES, max_iter=30, random_state=0).fit(it).cluster_centers_ for it in halves
    ]
    turns = ortho_group.rvs(2 * HALF, SIGNATURE_BITS // (2 * HALF), random_state=2)
    np.savez_compressed(
        FILE,
        mean=mean.astype(np.float16),
        axes=axes.astype(np.float16),
        centres=np.rint(centres).astype(np.int8),
        planes=np.rint(100 * np.vstack(turns)).astype(np.int8),
    )


if __name__ == "__main__":
    main()
