import pytest
from PIL import Image
from skimage import data

import nearsight as ns
from photos import write_photos

FACE = (100, 20, 250, 200)
ASTRONAUT = data.astronaut()


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """A face pasted into two scenes, and those scenes without it."""
    folder = tmp_path_factory.mktemp("photos")
    write_photos(folder, {"a": 4, "b": 4})
    for category in "face", "plain":
        (folder / category).mkdir()
    for name, corner in ("coffee", (320, 40)), ("rocket", (20, 200)):
        scene = Image.fromarray(getattr(data, name)())
        scene.save(folder / f"plain/{name}.png")
        scene.paste(Image.fromarray(ASTRONAUT[20:220, 100:350]), corner)
        scene.save(folder / f"face/{name}.png")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEARSIGHT_HOME", str(tmp_path_factory.mktemp("home")))
        photos = ns.Collection.create("photos")
    photos.index(folder)
    return photos


def paths(result):
    return [hit.path for hit in result.hits]


def test_a_box_finds_the_images_that_contain_it_and_shows_where(photos):
    hits = photos.search(ASTRONAUT, box=FACE, by="look", top=3).hits
    assert [hit.category for hit in hits[:2]] == ["face", "face"]
    assert hits == photos.search(ns.Box(ASTRONAUT, FACE), by="look", top=99).hits[:3]
    quick = photos.search(ASTRONAUT, box=FACE, top=1, shortlist=3)
    assert (quick.exact, quick.hits) == (False, hits[:1])
    [hit] = [it for it in hits if it.path == "face/coffee.png"]
    left, top, width, height = hit.box
    assert 320 < left + width / 2 < 570
    assert 40 < top + height / 2 < 240
    why = photos.explain(ASTRONAUT, hit, box=FACE, by="look")
    assert sum(flow.contribution for flow in why.flows) == pytest.approx(hit.distance)
    x, y = why.right.centres.T
    assert sum(it.amount for it in why.flows if x[it.right] > 320 and y[it.right] < 240) > 0.7


def test_more_takes_the_part_of_a_result_that_matched_and_not_its_surroundings(photos):
    found = photos.search([ns.Box(ASTRONAUT, FACE), "face/coffee.png"], by="look")
    assert paths(found)[:2] == ["face/coffee.png", "face/rocket.png"]
    assert found.hits[0].distance == pytest.approx(0, abs=1e-6)
    why = photos.explain([ns.Box(ASTRONAUT, FACE), "face/coffee.png"], found.hits[1], by="look")
    assert why.distance == pytest.approx(found.hits[1].distance)
    assert paths(photos.search("face/coffee.png"))[1] == "plain/coffee.png"


def test_less_leaves_a_result_out_and_sends_its_look_alikes_down(photos):
    before = photos.search(ASTRONAUT, box=FACE, by="look").hits
    unwanted = next(hit for hit in before if hit.category in ("a", "b"))
    after = photos.search(ASTRONAUT, box=FACE, by="look", unlike=unwanted)
    assert unwanted.path not in paths(after)
    assert [hit.category for hit in after.hits[:2]] == ["face", "face"]
    before, twin = [it.path for it in before if it != unwanted], "b/0.png"
    assert unwanted.path == "b/1.png"
    assert paths(after).index(twin) > before.index(twin)


def test_a_box_uses_the_probes_that_are_asked_for_and_not_the_collections(photos):
    usual = photos.search(ASTRONAUT, box=FACE, by="look")
    photos.set_defaults(probes="paper")
    assert photos.search(ASTRONAUT, box=FACE).hits == usual.hits
    photos.set_defaults()
    asked = photos.search(ASTRONAUT, box=FACE, probes="l,a,b", shortlist=6, top=2)
    assert (asked.settings.probes, asked.hits[0].category) == ("l,a,b", "face")
    why = photos.explain(ASTRONAUT, asked.hits[0], box=FACE, probes="l,a,b")
    assert why.left.signature.features.shape[1] == 3
    assert why.distance == pytest.approx(asked.hits[0].distance)


@pytest.mark.parametrize("options", [{}, {"diffuse": True}, {"shortlist": 12}], ids=str)
def test_boxes_are_evaluated_as_they_are_searched(photos, options):
    boxes = {"face/coffee.png": (320, 40, 250, 200), "plain/rocket.png": (0, 0, 200, 100)}
    [scores] = photos.evaluate(boxes=boxes, **options).results
    assert {query.path for query in scores.queries} == boxes.keys()
    for query in scores.queries:
        hits = photos.search(query.path, box=boxes[query.path], top=12, **options).hits
        assert query.nearest == [hit.category for hit in hits if hit.path != query.path]
    assert photos.runs()[0].plan.boxes[0] == ("face/coffee.png", boxes["face/coffee.png"])


def test_diffusion_keeps_the_picture_that_the_box_is_on_first(photos):
    for image in photos.images():
        assert paths(photos.search(image, box=(10, 10, 50, 40), diffuse=True))[0] == image.path
