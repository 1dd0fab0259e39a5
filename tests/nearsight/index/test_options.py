"""Patterns to leave out, labels files in folders and archives, and pictures that were misread."""

import io
import tarfile
import zipfile

import pytest
from PIL import Image

import nearsight as ns
from nearsight.files.decoders import transparency
from photos import png, write_photos


@pytest.fixture
def folder(tmp_path):
    write_photos(tmp_path / "test", {"": 2, "cats": 2, "drafts": 2})
    return tmp_path / "test"


def paths(collection):
    return [image.path for image in collection.images()]


def zipped(file, entries):
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file


def test_patterns_are_remembered_joined_and_cleared_and_labels_wait(photos):
    photos.set_category("drafts/0.png", "kept")
    report = photos.index(exclude="Drafts/")
    assert (report.excluded, report.removed, len(photos)) == (1, 2, 4)
    photos.index(exclude=["1.png"])
    assert (photos.index().excluded, paths(photos)) == (3, ["0.png", "cats/0.png"])
    assert photos.exclusions == ["1.png", "Drafts/"]
    photos.index(exclude="*")
    assert len(photos) == 0
    photos.index(exclude="")
    assert (len(photos), photos.image("drafts/0.png").category) == (6, "kept")


def test_patterns_apply_to_a_tar_archive_and_not_to_uploads(folder, tmp_path, home):
    with tarfile.open(tmp_path / "set.tar.gz", "w:gz") as archive:
        archive.add(folder, "test")
    photos = ns.Collection.create("photos")
    assert photos.index(tmp_path / "set.tar.gz", exclude=["drafts/", "1.png"]).excluded == 4
    photos.upload([("drafts/9.png", png(9))])
    photos.index(exclude="")
    assert paths(photos) == ["0.png", "cats/0.png", "drafts/9.png"]


def test_a_labels_file_in_a_folder_is_offered_until_it_has_been_used(photos, folder):
    (folder / "prices.csv").write_text("item,price\ncat,3")
    (folder / "labels.csv").write_text("path,category\ncats/0.png,lions")
    for _ in range(2):
        report = photos.index()
        assert (report.labels_files, report.ignored) == ([str(folder / "labels.csv")], 2)
    assert photos.image("cats/0.png").category == "cats"
    photos.import_labels(report.labels_files[0])
    assert photos.index().labels_files == []


@pytest.mark.parametrize(
    "labels", [b"path,category\nx.png,dog\ny.png,dog", b"name,kind\n0.png,dog"]
)
@pytest.mark.parametrize("way", ["folder", "archive", "upload"])
def test_a_wrong_labels_file_is_refused_before_anything_is_added(folder, tmp_path, labels, way):
    photos, archive = ns.Collection.create("photos"), zipped(tmp_path / "a.zip", {"0.png": png(0)})
    calls = {
        "folder": lambda: photos.index(folder, labels=labels, exclude="cats"),
        "archive": lambda: photos.index(archive, labels=labels),
        "upload": lambda: photos.upload([archive], labels=labels),
    }
    with pytest.raises(ns.NearsightError, match="labels file"):
        calls[way]()
    assert (photos.sources(), photos.exclusions, photos.unfinished) == ([], [], False)
    assert photos.index().added == 0


ROWS = b"path,category\ntrain/0.png,dog\ntest/1.png,owl"


@pytest.mark.parametrize("way", ["later", "folder", "wrapped", "flat", "inside"])
def test_a_row_about_another_folder_labels_nothing_and_is_reported(folder, tmp_path, way):
    photos, pictures = ns.Collection.create("photos"), {"0.png": png(0), "1.png": png(1)}
    wrapped = {f"test/{name}": content for name, content in pictures.items()}
    if way == "later":
        photos.index(folder)
        photos.import_labels(ROWS)
    elif way == "folder":
        photos.index(folder, labels=ROWS)
    elif way == "inside":
        photos.index(zipped(tmp_path / "set.zip", wrapped | {"labels.csv": ROWS}))
    else:
        name, entries = ("test.zip", pictures) if way == "flat" else ("set.zip", wrapped)
        photos.index(zipped(tmp_path / name, entries), labels=ROWS)
    assert [photos.image(name).category for name in pictures] == [None, "owl"]
    assert [problem.path for problem in photos.label_problems()] == ["train/0.png"]


def test_a_split_that_cannot_be_checked_against_an_upload_is_reported():
    photos = ns.Collection.create("photos")
    photos.upload([("0.png", png(0))])
    [problem] = photos.import_labels(b"path,category\ntrain/0.png,dog").problems
    assert "not known where" in problem.reason


def test_a_misread_picture_is_read_again_once_and_keeps_its_label(folder, monkeypatch):
    icon = Image.new("RGBA", (64, 64))
    icon.paste("white", (16, 16, 48, 48))
    icon.save(folder / "icon.png")
    photos = ns.Collection.create("photos")
    with monkeypatch.context() as earlier:
        earlier.setattr(transparency, "DARK", transparency.WHITE)
        photos.index(folder)
    photos.set_category("icon.png", "icons")
    with photos._store.session(write=True) as session:  # As the migration leaves them.
        session.run("UPDATE files SET unchecked = true, width = if(path = 'icon.png', 8, width)")
    assert photos.search(io.BytesIO(png(0)), measure="emd").hits
    assert ns.read_picture(photos.thumbnail("icon.png")).rgb.min() > 250
    folder.rename(away := folder.with_name("away"))
    photos.upload([("new.png", png(9))])
    away.rename(folder)
    assert [photos.index().renewed for _ in range(2)] == [1, 0]
    image = photos.image("icon.png")
    assert (image.category, image.width) == ("icons", 64)
    assert ns.read_picture(photos.thumbnail(image)).rgb.min() < 100
    assert photos.search(ns.signature(image.file), measure="emd").hits[0].distance == 0


def test_a_source_and_its_files_are_found_however_their_names_are_spelt(tmp_path):
    write_photos(tmp_path / "Cafe\u0301", {"": 1})
    (tmp_path / "Cafe\u0301" / "caf\udce9.png").write_bytes(png(5))
    photos = ns.Collection.create("photos")
    assert photos.index(tmp_path / "Caf\u00e9").added == 2
    assert photos.image("caf%E9.png").file_size == len(png(5))


def cut_off(call, *sources, **options):
    def stop(progress):
        if progress.stage == "Indexing" and progress.done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        call(*sources, progress=stop, **options)


def test_a_labels_file_in_its_sources_own_names_labels_no_other_source(photos, tmp_path):
    (tmp_path / "B").mkdir()
    (tmp_path / "B/0.png").write_bytes(png(50))
    report = photos.index(tmp_path / "B", labels=b"path,category\n0.png,new\n1.png,new")
    assert [it.path for it in photos.images("new")] == ["B/0.png"]
    assert [it.path for it in report.label_problems] == ["1.png"]


def test_finishing_a_run_keeps_the_labels_that_were_given_since_it_was_cut_off(folder):
    photos = ns.Collection.create("photos")
    cut_off(photos.index, folder, labels=b"path,category\n0.png,old\n1.png,old")
    photos.set_category("0.png", "new")
    photos.index()
    assert [photos.image(it).category for it in ("0.png", "1.png")] == ["new", "old"]


def test_a_cut_off_run_stays_unfinished_while_its_folder_is_away_and_ends_with_it(folder, tmp_path):
    photos = ns.Collection.create("photos")
    cut_off(photos.index, folder)
    photos.upload([("up.png", png(50))])
    folder.rename(tmp_path / "away")
    photos.index()
    assert photos.unfinished
    (tmp_path / "away").rename(folder)
    cut_off(photos.index, folder, labels=b"path,category\n0.png,old")
    photos.drop_source(folder)
    photos.upload([("0.png", png(51))])
    assert "no longer a source" in photos.index().label_problems[0].reason
    assert (photos.unfinished, photos.image("0.png").category) == (False, None)
