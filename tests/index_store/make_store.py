"""Make `format-N.tar.xz` for the current format: a store that every later version must open."""

import os
import sys
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "support"))

if __name__ == "__main__":
    import nearsight as ns
    from nearsight.index_store.catalogue import FORMAT
    from photos import png, write_photos

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NEARSIGHT_HOME"] = f"{scratch}/home"
        write_photos(f"{scratch}/photos", {"cats": 3, "dogs": 2}, size=(48, 32))
        Path(scratch, "photos/empty.png").touch()
        photos = ns.Collection.create("photos", "A note.")
        photos.upload([(f"birds/{seed}.png", png(seed, 2, (48, 32))) for seed in range(2)])
        photos.index(f"{scratch}/photos")
        photos.remove_images(["cats/2.png"])
        photos.set_category(["dogs/0.png", "dogs/1.png"], "wolves")
        photos.import_labels(b"file;price;taken\ncats/0.png;12,5;3.4.2019\ncats/1.png;7;")
        photos.add_to_set(["cats/0.png", "birds/0.png"], "Poster")
        photos.set_defaults(ns.Settings("emd", "paper"))
        photos.evaluate(measure=["emd", "pmhd"])
        photos.search("cats/0.png", shortlist=3)
        deleted = ns.Collection.create("deleted")
        deleted.upload([("a.png", png(0, 3, (48, 32))), ("b.png", png(1, 3, (48, 32)))])
        deleted.remove_images(["b.png"])
        deleted.delete()
        with tarfile.open(HERE / f"format-{FORMAT}.tar.xz", "x:xz") as archive:
            for name in ("home", "photos"):
                archive.add(f"{scratch}/{name}", name)
