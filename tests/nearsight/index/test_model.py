"""Random histories, checked against a plain dict of each content's label."""

import random
import shutil
from collections import Counter
from itertools import count

import pytest

import nearsight as ns
from photos import png

STEPS = 20


class World:
    """Two sources whose files are shuffled about. Each step ends with its rescans."""

    def __init__(self, root, seed):
        self.root, self.random, self.numbers = root, random.Random(seed), count()
        self.sources = [self.new_place() for _ in range(2)]
        self.labels, self.removed, self.undo, self.deleted = {}, set(), [], []
        for source in self.sources:
            for _ in range(4):
                self.put(self.new_picture(), source)
        self.photos = ns.Collection.create("photos")
        self.photos.index(*self.sources)

    def new_place(self):
        return self.root / f"disk {next(self.numbers)}"

    def new_picture(self):
        seed = next(self.numbers)
        return png(seed, kind=seed, size=(48, 32))

    def free_name(self, source=None):
        source = source or self.random.choice(self.sources)
        names = [source / f"{folder}{n}.png" for folder in ("", "a/", "b/") for n in range(9)]
        file = self.random.choice([it for it in names if not it.exists()])
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def put(self, content, source=None):
        self.free_name(source).write_bytes(content)

    def files(self, sources=None):
        return sorted(it for source in sources or self.sources for it in source.rglob("*.png"))

    def spare_file(self):
        """From the larger source, so that none becomes empty."""
        return self.random.choice(max((self.files([it]) for it in self.sources), key=len))

    def rescan(self):
        for source in self.sources:  # An empty folder would pass for an unplugged drive's.
            for folder in [it for it in source.iterdir() if it.is_dir() and not any(it.iterdir())]:
                folder.rmdir()
        if self.random.random() < 0.5:
            self.photos.index()
        else:
            for source in self.random.sample(self.sources, 2):
                self.photos.index(source)

    def add(self):
        self.put(self.deleted.pop() if self.deleted else self.new_picture())

    def delete(self):
        if len(self.files()) > 6:
            self.deleted.append((file := self.spare_file()).read_bytes())
            file.unlink()

    def overwrite(self):
        self.deleted.append((file := self.spare_file()).read_bytes())
        file.write_bytes(self.new_picture())

    def move(self):
        self.spare_file().rename(self.free_name())

    def swap(self):
        first, second = self.random.sample(self.files(), 2)
        first.rename(self.root / "aside")
        second.rename(first)
        (self.root / "aside").rename(second)

    def copy_then_delete(self):
        file = self.spare_file()
        shutil.copy(file, self.free_name())
        if file.read_bytes() not in self.removed:  # A copy of a removed picture is another image.
            self.rescan()
        file.unlink()

    def unplug(self):
        source = self.random.choice(self.sources)
        before = self.photos.images()
        source.rename(self.root / "away")
        self.photos.index()
        assert self.photos.images() == before
        (self.root / "away").rename(source)

    def move_source(self):
        old, new = self.sources.pop(0), self.new_place()
        self.sources.append(old.rename(new))
        self.photos.relocate_source(old, new)

    def change_disk(self):
        old, new = self.sources[0], self.new_place()
        shutil.copytree(old, new, copy_function=shutil.copy)
        self.photos.index(new)
        shutil.rmtree(old)
        self.sources = [*self.sources[1:], new]

    def drop_and_restore(self):
        ns.restore_from_trash(self.photos.drop_source(self.random.choice(self.sources)))
        self.check()

    def act(self, action):
        before = dict(self.labels), set(self.removed)
        image = self.random.choice(self.photos.images())
        if item := action(image, image.content()):
            self.undo.append((item, *before))

    def label(self):
        def action(image, content):
            self.labels[content] = f"label {next(self.numbers)}"
            return self.photos.set_category(image, self.labels[content])

        self.act(action)

    def remove(self):
        if len(self.photos) > 4:
            self.act(lambda image, it: self.removed.add(it) or self.photos.remove_images(image))

    def take_back(self):
        if self.undo:
            item, self.labels, self.removed = self.undo.pop()
            assert ns.restore_from_trash(item) == "photos"

    def check(self):
        contents = [it.read_bytes() for it in self.files()]
        expected = [(it, self.labels.get(it)) for it in contents if it not in self.removed]
        found = [
            (it.content(), it.category if (it.category or "").startswith("label") else None)
            for it in self.photos
        ]
        assert Counter(found) == Counter(expected)
        assert len({it.path for it in self.photos}) == len(found)
        assert sorted(self.photos.sources()) == sorted(map(str, self.sources))


MOVES = [
    *(World.add, World.delete, World.overwrite, World.move, World.swap, World.copy_then_delete),
    *(World.unplug, World.move_source, World.change_disk, World.drop_and_restore),
]
ACTIONS = [World.label, World.label, World.remove, World.take_back]


@pytest.mark.parametrize("seed", range(2))
def test_labels_and_removals_follow_content_through_any_history(tmp_path, seed):
    world = World(tmp_path, seed)
    for _ in range(STEPS):
        for step in (world.random.choice(ACTIONS), world.random.choice(MOVES)):
            print(step.__name__)
            step(world)
        world.rescan()
        world.check()
