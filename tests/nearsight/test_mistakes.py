"""What people try without reading the manual either does what they meant, or is refused clearly."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import nearsight as ns

pytestmark = pytest.mark.usefixtures("desk", "forget_registered")
CAT = "cats/0.png"


def run(line):
    photos = ns.Collection.open("photos")
    names = {"ns": ns, "np": np, "io": io, "Path": Path, "Image": Image, "CAT": CAT, "c": photos}
    names |= {"image": photos.image(CAT), "hit": photos.search(CAT).hits[0]}
    return eval(line, names | {"first": lambda result: result.hits[0].path})


@pytest.mark.parametrize(
    ("line", "right"),
    [
        ("first(c.search(hit))", CAT),
        ("first(c.search(Path(CAT)))", CAT),
        ("first(c.search({CAT}))", CAT),
        ("first(c.search(it for it in [CAT]))", CAT),
        ("first(c.search(io.BytesIO(image.content())))", CAT),
        ("first(c.search(bytearray(image.content())))", CAT),
        ("first(c.search(CAT, unlike=None, progress=None, category=None, box=None))", CAT),
        ("first(c.search(CAT, top=np.int64(2), epsilon=np.float32(0.5), exact=np.True_))", CAT),
        ("first(c.answer(ns.Request(CAT)))", CAT),
        ("first(c.search(CAT, box=np.array([0, 0, 96, 64])))", CAT),
        ("c.search(CAT, probes=['l', 'a', 'b']).settings.probes", "l,a,b"),
        ("c.search(CAT, settings=ns.Settings('emd'), probes='paper').settings.label", "EMD, paper"),
        ("c.explain(image, hit).distance", 0),
        ("ns.explain(image, hit).distance", 0),
        ("ns.distance(image, hit)", 0),
        ("len(ns.signature(image)) == len(ns.signature(image.file))", True),
        ("ns.segment(image).shape", (64, 96)),
        ("[it.path for it in c][0]", CAT),
        ("CAT in c, image in c, 'lost.png' in c", (True, True, False)),
        ("c.image(Path(CAT)).path", CAT),
        ("[it.path for it in c.images_at(CAT)]", [CAT]),
        ("c.thumbnail(CAT) == c.thumbnail(hit) == c.thumbnail(image)", True),
        ("c.evaluate(ns.Settings('emd')).results[0].settings.measure", "emd"),
        ("c.evaluate('emd').results[0].settings.measure", "emd"),
        ("len(c.evaluate(epsilon=np.array([0.4, 0.6])).results)", 2),
        ("len(c.evaluation(c.evaluate().run).results)", 1),
        ("c.set_defaults(measure='emd') or c.defaults.measure", "emd"),
        ("[c.delete_run(c.evaluate().run), c.runs()][1]", []),
        ("[c.remove_images(CAT), len(c)][1]", 5),
        ("[c.remove_images(c.images()), len(c)][1]", 0),
        ("[c.set_category(CAT, 'x'), c.count('x')][1]", 1),
        ("[c.set_category(c.search(CAT, top=2).hits, 'x'), c.count('x')][1]", 2),
        ("c.index(['cat.jpg', Path('dog.jpg')]).added", 2),
        ("c.upload([('new.png', np.zeros((9, 9, 3), np.uint8))]).added", 1),
        ("c.upload({'new.jpg': Image.open('cat.jpg')}).added", 1),
        ("c.upload(['cat.jpg']).added", 1),
        ("len(ns.Export.of_images(c.search(CAT).hits).files)", 6),
    ],
)
def test_what_is_natural_is_accepted(line, right):
    assert run(line) == right


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ns.Collection('photos')", "Collection.open"),
        ("ns.Collection.open(None)", "name"),
        ("c.search([])", "at least one example"),
        ("c.search(None)", "at least one example"),
        ("c.search(7)", "not int"),
        ("c.search(c.search(CAT))", "not Result"),
        ("c.search('pictures')", "not a file"),
        ("c.search(CAT, k=5)", '"k" is not a setting'),
        ("c.search(CAT, top='5')", "whole number"),
        ("c.search(CAT, top=True)", "whole number"),
        ("c.search(CAT, epsilon='0.5')", "finite number"),
        ("c.search(CAT, measure=['tnm', 'emd'])", "not a measure"),
        ("c.search(CAT, exact='no')", "True or False"),
        ("c.search(CAT, diffuse='no')", "True or False"),
        ("c.search(CAT, settings={'measure': 'emd'})", "ns.Settings"),
        ("c.search(CAT, progress=True)", "must be a function"),
        ("c.search(CAT, box='0,0,9,9')", "numbers"),
        ("c.search(CAT, category=['cats', 'dogs'])", "no category"),
        ("c.answer(CAT)", "ns.Request"),
        ("c.images(start='a')", "whole numbers"),
        ("c.explain(CAT, [CAT, CAT])", "not list"),
        ("c.evaluate([ns.Settings('emd')], nonsense=1)", '"nonsense" is not a setting'),
        ("c.evaluate([{'measure': 'emd'}])", "ns.Settings"),
        ("c.evaluate(queries=[CAT])", "whole number"),
        ("c.evaluate(boxes=[(0, 0, 9, 9)])", "dict"),
        ("c.evaluation(0)", "no evaluation"),
        ("c.set_defaults('emd')", "ns.Settings"),
        ("c.set_category([CAT], float('nan'))", "category"),
        ("c.remove_images([7])", "7"),
        ("c.index(7)", "7|int"),
        ("ns.distance('cat.jpg', 'dog.jpg', metric='emd')", '"metric" is not a setting'),
        ("ns.distance('cat.jpg', None)", "not NoneType"),
        ("ns.distance('cat.jpg', 'dog.jpg', epsilon=[1])", "finite number"),
        ("ns.signature(['cat.jpg', 'dog.jpg'])", "not list"),
        ("ns.signature(ns.signature('cat.jpg'), 'paper')", "was made for"),
        ("ns.explain('cat.jpg', 'dog.jpg').curve(0.5)", "list of"),
        ("ns.treatment(ns.explain('cat.jpg', 'dog.jpg'), 2, 0)", "side"),
        ("ns.treatment(ns.explain('cat.jpg', 'dog.jpg'), 0, 10**6)", "part"),
        ("ns.register_probe('mine', 'blue')", "needs a function"),
        ("ns.register_measure('mine', max, parts='pixels')", "regions, tiles"),
    ],
)
def test_the_rest_is_refused_with_its_cause(line, cause):
    with pytest.raises(ns.NearsightError, match=cause):
        run(line)


def test_emptying_what_a_call_that_changed_nothing_returned_destroys_nothing():
    assert run("[c.remove_images(CAT), ns.empty_trash(c.remove_images([]))][1]") == []
    assert len(ns.list_trash()) == 1
