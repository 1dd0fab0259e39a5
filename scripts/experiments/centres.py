"""Average some varied pictures and nouns into the centres that the subject probes take away.

It rewrites `engine/probes/subject-centres.npy`, after which the number in `IDENTITY` must be
raised. The present file comes from the 100 photos of BSDS500's validation split and 50 DVD covers
of Stanford Mobile Visual Search, none of which the subject probes are scored on.
"""

import argparse
from pathlib import Path

import numpy as np

import nearsight as ns
from nearsight.engine.models import siglip2
from nearsight.engine.probes import subject
from nearsight.engine.threads import spread

# None is among COCO's kinds of object.
NOUNS = """tree house river mountain cloud flower bridge castle lamp door window shoe hat shirt
guitar piano hammer ladder wheel fence fish snake lion rabbit butterfly bread cheese lemon egg
candle pencil camera coin key map flag tent basket mirror pillow statue road stone leaf hand box
rope bell"""


def pooled(file: Path) -> np.ndarray:
    patches = subject.Patches.of(ns.read_picture(file).rgb, rounded=False)
    return patches.pool(patches.masks())


def main() -> None:
    parser = argparse.ArgumentParser("centres", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="of JPEG files")
    found = spread(pooled, [f for it in parser.parse_args().folders for f in it.rglob("*.jpg")])
    noun = siglip2.words(NOUNS.split()).mean(axis=0)
    centres = subject.Centres(
        picture=np.mean([rows[0] for rows in found], axis=0),
        region=np.vstack([rows[1:] for rows in found]).mean(axis=0),
        noun=np.pad(noun, (0, subject.WIDTH - len(noun))),
    )
    np.save(subject.CENTRES, np.array(centres, np.float16))


if __name__ == "__main__":
    main()
