import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps
from skimage import data
from typer.testing import CliRunner

from nearsight.cli.app import app
from nearsight.duplicates import related

CUP, CAT, PERSON = (Image.fromarray(it()) for it in (data.coffee, data.chelsea, data.astronaut))
LINE = 150, 320, 450, 380


def jpeg(image, quality=85):
    image.convert("RGB").save(saved := io.BytesIO(), "JPEG", quality=quality)
    return saved.getvalue()


def captioned(image):
    font, image = ImageFont.load_default(44), image.copy()
    ImageDraw.Draw(image).text((300, 350), "Good morning", "white", font, "mm")
    return image


def askew(image):
    corners = -60, -30, -20, 440, 670, 420, 630, -70
    view = image.transform(image.size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC)
    return ImageEnhance.Brightness(view).enhance(0.8)


def receipt(total):
    page, font = Image.new("RGB", (620, 800), "white"), ImageFont.load_default(30)
    lines = ["THE CORNER SHOP", "12 Market Street", "Bread 2.40", "Apples 3.15", "Thank you"]
    for row, line in enumerate([*lines, f"Total {total}"]):
        ImageDraw.Draw(page).text((70, 90 + 100 * row), line, "black", font)
    return page


def relations(folder):
    return {tuple(it.paths): it.relation for it in folder.collection.related()}


EDITS = {
    "mirrored": ImageOps.mirror,
    "turned": lambda it: it.rotate(90, expand=True),
    "tilted": lambda it: it.rotate(8, Image.Resampling.BICUBIC, expand=True),
    "grey": ImageOps.grayscale,
    "framed": lambda it: ImageOps.expand(it, 40, "white"),
    "letterboxed": lambda it: ImageOps.pad(it, (600, 600)),
    "cropped": lambda it: it.crop((120, 40, 520, 330)),
    "captioned": captioned,
    "rephotographed": askew,
    "mirrored, cropped, grey": lambda it: ImageOps.mirror(it.crop((0, 0, 420, 300)).convert("L")),
}


def test_each_edit_is_named_and_follows_its_original(folder):
    edits = {f"{name}.jpg": jpeg(edit(CUP)) for name, edit in EDITS.items()}
    brighter = {"light.jpg": jpeg(ImageEnhance.Brightness(CAT).enhance(1.3)), "cat.jpg": jpeg(CAT)}
    found = relations(
        folder.add({"cup.jpg": jpeg(CUP), "person.jpg": jpeg(PERSON)} | edits | brighter)
    )
    for name in EDITS:
        pair = "cup.jpg", f"{name}.jpg"
        either = found.get(pair[::-1]) if name in ("mirrored", "turned") else None
        assert found.get(pair, either) == name
    assert found["cat.jpg", "light.jpg"] == "brighter"
    assert [pair for pair in found if {"cat.jpg", "person.jpg"} & {*pair}] == [
        ("cat.jpg", "light.jpg")
    ]
    assert folder.groups() == []


def test_true_copies_are_stood_for_by_the_one_to_keep(folder):
    small, grey = jpeg(CUP.resize((300, 200))), jpeg(CUP.convert("L"))
    folder.add({"cup.jpg": jpeg(CUP), "small.jpg": small, "grey.jpg": grey, "grey (1).jpg": grey})
    assert relations(folder) == {("cup.jpg", "grey.jpg"): "grey"}


def test_a_thin_border_makes_no_true_copy_which_would_be_kept_for_showing_more(folder):
    edits = {"a2.jpg": ImageOps.expand(CUP, 16, "white"), "b2.jpg": ImageOps.expand(CAT, (0, 12))}
    folder.add({name: jpeg(it) for name, it in ({"a.jpg": CUP, "b.jpg": CAT} | edits).items()})
    assert folder.groups() == []
    assert relations(folder) == {("a.jpg", "a2.jpg"): "framed", ("b.jpg", "b2.jpg"): "letterboxed"}


def test_bursts_and_forms_are_not_called_edits(folder):
    later = PERSON.copy()
    later.paste(CAT.resize((130, 130)), (60, 300))
    shots = {"1.jpg": PERSON.crop((0, 0, 480, 480)), "2.jpg": later.crop((25, 20, 505, 500))}
    forms = {"a.jpg": receipt("16.50"), "b.jpg": receipt("18.50").rotate(2, fillcolor="white")}
    found = relations(folder.add({name: jpeg(it) for name, it in (shots | forms).items()}))
    assert {tuple(sorted(pair)): name for pair, name in found.items()} == {
        ("1.jpg", "2.jpg"): "burst",
        ("a.jpg", "b.jpg"): "same form",
    }


def test_a_changed_word_on_a_form_is_shown(folder):
    folder.add({"a.jpg": jpeg(receipt("16.50")), "b.jpg": jpeg(receipt("18.50"))})
    [pair] = folder.collection.related()
    rows, columns = np.nonzero(pair.differences()[1].changed)
    assert 590 < rows.min() <= rows.max() < 625
    assert 155 < columns.min() <= columns.max() < 190


@pytest.mark.parametrize("away", [False, True])
def test_the_differences_are_the_caption_and_what_was_cut_off(folder, away):
    folder.add({"cup.jpg": jpeg(CUP), "edit.jpg": jpeg(captioned(CUP).crop((120, 0, 600, 400)))})
    if away:
        shutil.rmtree(folder.path)
    [pair] = folder.collection.related()
    whole, edit = pair.differences()
    assert (pair.paths, pair.relation) == (["cup.jpg", "edit.jpg"], "cropped, captioned")
    assert (whole.shared.mean(), edit.shared.mean()) == pytest.approx((0.8, 1), abs=0.02)
    rows, columns = np.multiply(np.nonzero(whole.changed), 400 / len(whole.picture))
    inside = (LINE[0] < columns) & (columns < LINE[2]) & (LINE[1] < rows) & (rows < LINE[3])
    assert inside.mean() > 0.97
    assert np.ptp(columns[inside]) > 240


def test_a_later_search_compares_only_new_pairs(folder, monkeypatch):
    folder.add({"cup.jpg": jpeg(CUP), "grey.jpg": jpeg(CUP.convert("L")), "cat.jpg": jpeg(CAT)})
    before, compared, relate = relations(folder), [], related.relate
    monkeypatch.setattr(related, "relate", lambda *it: compared.append(it[0].shape) or relate(*it))
    folder.add({"grey cat.jpg": jpeg(CAT.convert("L"))})
    assert relations(folder) == before | {("cat.jpg", "grey cat.jpg"): "grey"}
    assert len(compared) <= 2  # Each of the two may come upon the pair at once.
    folder.collection.remove_images("cup.jpg")
    assert list(relations(folder)) == [("cat.jpg", "grey cat.jpg")]


def test_the_command_lists_them_only_on_request(folder):
    folder.add({"cup.jpg": jpeg(CUP), "grey.jpg": jpeg(CUP.convert("L"))})

    def printed(*options):
        return CliRunner().invoke(app, ["duplicates", "-c", "photos", *options]).stdout

    assert json.loads(printed("--json")) == {"groups": []}
    pair = {"paths": ["cup.jpg", "grey.jpg"], "relation": "grey"}
    assert json.loads(printed("--json", "--related")) == {"groups": [], "related": [pair]}
    assert printed("--related").split()[-3:] == ["grey", "grey.jpg", "cup.jpg"]
