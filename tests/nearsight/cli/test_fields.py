from pathlib import Path

from photos import write_photos
from tagging import POSITION, tagged


def test_fields_are_listed_tested_kept_as_sets_and_exported(run):
    write_photos("pictures", {"cats": 2})
    Path("pictures/trip.jpg").write_bytes(tagged())
    Path("catalogue.csv").write_text("filename;price\n0.png;12,5\n1.png;7\n")
    assert run("index pictures -c photos --labels catalogue.csv").out == "3 added, 2 labelled\n"
    assert "price number 2 7 to 12.5" in " ".join(run("fields -c photos").out.split())
    assert run("fields -c photos rating --json").json == {"values": [{"value": 4, "count": 1}]}
    assert run("images -c photos --where price!= --sort price").out == "cats/1.png\ncats/0.png\n"
    plain, asked = (run(f"images -c photos --text nikon --json {it}") for it in ("", "--gps"))
    assert asked.json["images"][0]["fields"] == plain.json["images"][0]["fields"] | POSITION
    assert "latitude" not in plain.out

    assert "To undo" in run("sets -c photos --add Dear --where price>10").err
    assert run("sets -c photos --add dear trip.jpg --json").json["sets"][0]["images"] == 2
    assert run("sets -c photos --remove dear").code == 2
    hits = run("search cats/1.png -c photos --where set=dear --where price>1 --json").json["hits"]
    assert [(it["path"], it["fields"]["price"]) for it in hits] == [("cats/0.png", 12.5)]
    exported = run("export out -c photos --where set=dear")
    assert (exported.out[:10], "GPS positions" in exported.err) == ("2 exported", True)
    assert run("sets -c photos --delete dear").out == "There are no sets.\n"
    refused = run("images -c photos --where cost>1")
    assert (refused.code, "price" in refused.err) == (1, True)
