"""Record what each network answers in float32, for `engine/models/answers.py`."""

import numpy as np

import nearsight as ns
from nearsight.engine.models import answers, dinov2, siglip2
from nearsight.engine.probes.subject import Patches

known = {}


def record(run, repository, graph, _) -> bool:
    found = answers.answer(run, graph)
    key = answers.key_of(repository, graph)
    print(key, np.vdot(known.setdefault(key, found), found))
    return True


if __name__ == "__main__":
    ns.download()
    answers.is_right, picture = record, np.zeros((8, 8, 3), np.uint8)
    for rounded in False, True:  # The second round shows what rounding costs.
        Patches.of(picture, rounded).table()
    dinov2.tokens(picture)
    siglip2.words(["a word"])
    np.savez(answers.FILE, **known)
