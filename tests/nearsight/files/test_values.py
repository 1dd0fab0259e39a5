import datetime
import io

import numpy as np
import openpyxl
import pytest

from nearsight.files.label_matching import match_labels
from nearsight.files.label_rows import read_sheet
from nearsight.files.values import dates, numbers


def read(content):
    content = content.encode() if isinstance(content, str) else content
    return match_labels(read_sheet(content), [f"{it}.jpg" for it in range(9)])


def column(name, *cells, by=";"):
    rows = "".join(f'{at}.jpg{by}"{it}"\n' for at, it in enumerate(cells))
    found = read(f"file{by}{name}\n{rows}")
    return list(found.values[name].values()), [it.reason for it in found.problems]


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("price", ["12,5", "7", "1.234,50", "-0,25"], [12.5, 7, 1234.5, -0.25]),
        ("price", ["12.5", "1,234", "1,234,567.5"], [12.5, 1234, 1234567.5]),
        ("price", ["1.200", "3,5"], [1200, 3.5]),
        ("price", ["1\u202f234,5", "1'200", "\u22123", "1,00,000"], [1234.5, 1200, -3, 100000]),
        ("price", ["€ 12,50", "3 €", "n/a"], [12.5, 3, "n/a"]),
        ("price", ["€5", "$5"], ["€5", "$5"]),
        ("weight", ["0,125", "1,250", "1e-05", "\uff11\uff0c\uff12"], [0.125, 1.25, 1e-5, 1.2]),
        ("year", ["1890", "2001.0"], [1890, 2001]),
        ("box", ["007", "12"], ["007", "12"]),
        ("item", ["1999.10", "1999.1", "2003.7"], ["1999.10", "1999.1", "2003.7"]),
        ("Accession no.", ["12.10", "1999.10.2"], ["12.10", "1999.10.2"]),
        ("item", ["1999.10.2", "2001.3.4"], ["1999.10.2", "2001.3.4"]),
        ("season", ["2011/12", "2008/09"], ["2011/12", "2008/09"]),
        ("barcode", ["12345678901234567890", "12E3"], ["12345678901234567890", "12E3"]),
        ("made", ["03/04/2019", "25/12/2018"], ["2019-04-03", "2018-12-25"]),
        ("made", ["03/04/2019", "12/25/2018 3:05 PM"], ["2019-03-04", "2018-12-25T15:05"]),
        ("made", ["3.4.2019", "1890", "June 1901"], ["2019-04-03", "1890", "1901-06"]),
        ("made", ["3rd May 2019", "May 3, 2019", "3. Mai 2019"], ["2019-05-03"] * 3),
        (
            "taken",
            ["2019", "20190630", "2019:06:30 14:05:00"],
            ["2019", "2019-06-30", "2019-06-30T14:05:00"],
        ),
        ("title", ["1984", "3/4/2019"], ["1984", "3/4/2019"]),
        ("keywords", ["a, b", "Smith, J.; c"], [["a", "b"], ["Smith, J.", "c"]]),
    ],
)
def test_a_column_is_read_as_people_type_it(name, cells, values):
    assert column(name, *cells) == (values, [])


@pytest.mark.parametrize(
    ("cells", "values", "words"),
    [
        (["1,234", "5"], ["1,234", 5], "ambiguous; write 1234 or 1.234"),
        (["5", "1.234"], [5, "1.234"], 'Line 3 has "1.234" under "it", which is ambiguous'),
        (["03/04/2019", "5/5/2019"], ["03/04/2019", "2019-05-05"], "2019-04-03 or 2019-03-04"),
        (["13/1/2019", "1/13/2019", "1/2/2019"], ["2019-01-13", "2019-01-13", "1/2/2019"], "ambig"),
        (["1890", "c. 1900", "1910"], [1890, "c. 1900", 1910], "is not a number"),
        (["25/12/99"], ["1999-12-25"], "has no century"),
        (["#N/A", "4"], [4], 'Line 2 has the error #N/A under "it"'),
    ],
)
def test_what_is_in_doubt_gets_one_message(cells, values, words):
    found, [reason] = column("it", *cells)
    assert (found, words in reason) == (values, True)


def test_a_count_of_days_is_a_date_only_under_a_heading_for_dates():
    values, [reason] = column("Date acquired", "43580", "43437,5")
    assert (values, "count of days" in reason) == (["2019-04-25", "2018-12-03T12:00:00"], True)
    assert column("price", "43580") == ([43580], [])


def test_the_rest_of_the_file_can_settle_a_doubt():
    assert column("it", "1.234", by=",") == ([1.234], [])
    assert read("file;a;b\n0.jpg;1.200;3,5").values == {"a": {"0.jpg": 1200}, "b": {"0.jpg": 3.5}}


def test_numbers_and_dates_are_read_back_from_pythons_own_formats():
    random = np.random.default_rng(0)
    for number in (random.standard_normal(200) * 10.0 ** random.integers(8, size=200)).round(2):
        english = f"{number:,.2f}"
        assert numbers.readings(english)["."] == number
        assert numbers.readings(english.translate(str.maketrans(",.", ".,")))[","] == number
    for day in map(datetime.date.fromordinal, random.integers(600_000, 740_000, 200).tolist()):
        for form in "%d/%m/%Y", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%d-%b-%Y", "%Y/%m/%d":
            assert dates.readings(day.strftime(form))["day"] == day.isoformat()
        assert dates.readings(day.strftime("%m/%d/%Y"))["month"] == day.isoformat()


@pytest.mark.parametrize("naming", ["path", "Filename", "File name", "file", "IMAGE"])
def test_several_headings_name_the_picture_and_no_category_is_needed(naming):
    found = read(f"File,catalogue.xlsx\nArtist,{naming},Title\nTurner,0.jpg,Rain\n,1.jpg,\n")
    assert found.values == {"Artist": {"0.jpg": "Turner"}, "title": {"0.jpg": "Rain"}}
    assert [it.reason for it in found.problems] == ["Line 4 has no values."]


def test_columns_that_clash_get_names_of_their_own():
    found = read("file,image,Height,note,Note,category\nA/12,0.jpg,80,a,b,\n")
    assert (list(found.values), found.problems) == (["file", "table_height", "note", "Note 2"], [])


def test_rows_about_one_picture_give_what_they_agree_on():
    found = read("image,artist,x,y\n0.jpg,Turner,1,1\n0.jpg,,2,2\n")
    assert found.values == {"artist": {"0.jpg": "Turner"}}
    assert len(found.problems) == 2


def test_a_workbooks_cells_are_read_as_they_are_shown():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["filename", "made", "box", "item", "price", "room"])
    book.active.append(["0.jpg", datetime.date(2019, 4, 3), 7, 1999.1, 1.234, "East"])
    book.active.append(["1.jpg", 1890, 12, 2001.25, "12,5"])
    book.active.merge_cells("F2:F3")
    for cell, zeros in {"C2": "000", "D2": "0.00", "E2": "0.0"}.items():
        book.active[cell].number_format = zeros
    book.save(file)
    assert [list(it.values()) for it in read(file.getvalue()).values.values()] == [
        ["2019-04-03", "1890"],
        ["007", "12"],
        ["1999.10", "2001.25"],
        [1.234, 12.5],
        ["East", "East"],
    ]
