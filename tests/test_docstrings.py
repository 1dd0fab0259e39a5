"""Everything under `ns` says what it is, explains each parameter, and has an example that runs."""

import doctest
import inspect
import re
from functools import cached_property

import pytest

import nearsight as ns

CLASSES = {name: it for name in ns.__all__ if inspect.isclass(it := getattr(ns, name))}
FUNCTIONS = {name: it for name in ns.__all__ if inspect.isfunction(it := getattr(ns, name))}
MEMBERS = {
    f"{name}.{member}": getattr(owner, member)
    for name, owner in CLASSES.items()
    for member, it in vars(owner).items()
    if not member.startswith("_")
    and (inspect.isfunction(it) or isinstance(it, property | cached_property | classmethod))
}
CALLS = FUNCTIONS | {
    name: it for name, it in MEMBERS.items() if name.startswith("Collection.") and callable(it)
}
EVERYTHING = CLASSES | FUNCTIONS | MEMBERS


def parameters(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


def test_every_public_name_has_a_docstring():
    def written(name, it):  # A dataclass makes one up from its fields.
        return (text := inspect.getdoc(it)) and not text.startswith(f"{name}(")

    assert [name for name, it in EVERYTHING.items() if not written(name, it)] == []


def test_every_parameter_of_a_function_or_of_a_collections_method_is_explained():
    lacking = [
        f"{name}: {parameter}"
        for name, it in CALLS.items()
        for parameter in parameters(it)
        if not re.search(rf"^ +\**{parameter}: \S", inspect.getdoc(it) or "", re.MULTILINE)
    ]
    assert lacking == []


def test_each_of_them_has_an_example():
    assert [name for name, it in CALLS.items() if ">>> " not in (inspect.getdoc(it) or "")] == []


@pytest.mark.usefixtures("desk", "forget_registered")
@pytest.mark.parametrize(
    "name", [name for name, it in EVERYTHING.items() if ">>> " in (it.__doc__ or "")]
)
def test_an_example_runs_and_gives_what_it_shows(name):
    names = {"ns": ns, "photos": ns.Collection.open("photos")}
    if name.endswith((".resume_run", ".evaluation", ".delete_run")):
        names["photos"].evaluate()
    if name == "restore":
        ns.backup("nearsight.zip")
    test = doctest.DocTestParser().get_doctest(EVERYTHING[name].__doc__, names, name, None, 0)

    class Checker(doctest.OutputChecker):
        def check_output(self, want, got, flags):
            return not want or super().check_output(want, got, flags)

    assert doctest.DocTestRunner(Checker(), verbose=False).run(test).failed == 0
