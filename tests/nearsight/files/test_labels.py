import datetime
import io

import openpyxl
import pytest

from nearsight.errors import NearsightError
from nearsight.files import label_rows
from nearsight.files.folders import Skipped
from nearsight.files.label_matching import Labels, match_labels

PATHS = ["cats/1.jpg", "dogs/1.jpg", "dogs/old/rex.jpg", "cafe\u0301.jpg", "x/A.jpg", "x/a.jpg"]


def read_labels(file, paths):
    return match_labels(label_rows.read_sheet(file), paths)


def workbook(**tables):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in tables.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def read(rows, paths=PATHS):
    return read_labels(f"path,category\n{rows}".encode(), paths)


@pytest.mark.parametrize(
    "text",
    [
        "path,category\ncats/1.jpg,NA\ndogs/1.jpg,001",
        "\ufeffPath;CATEGORY\r\ncats\\1.jpg;NA\r\n;\r\n\r\ndogs\\1.jpg;001\r\n",
        "My photos, 2024\n\n\tcategory\tpath\na, b\tNA\tcats/1.jpg\n\t001\tdogs/1.jpg\n",
        'sep=,\r"path", "category"\r cats/1.jpg , "NA"\rpath,category\rdogs/1.jpg,001 ,,\r',
        "path,category\ncats/1.jpg,NA\ncats/1.jpg,NA\ndogs/1.jpg,001\n",
    ],
)
def test_files_are_read_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "labels.csv").write_bytes(text.encode())
    expected = Labels({"cats/1.jpg": "NA", "dogs/1.jpg": "001"}, [])
    assert read_labels(tmp_path / "labels.csv", PATHS) == expected


@pytest.mark.parametrize(
    ("typed", "image"),
    [
        ("./cats/1.jpg", "cats/1.jpg"),
        ("rex.jpg", "dogs/old/rex.jpg"),
        ("OLD/Rex.JPG", "dogs/old/rex.jpg"),
        ("C:\\Users\\me\\dogs\\1.jpg", "dogs/1.jpg"),
        ("caf\u00e9.jpg", "cafe\u0301.jpg"),
        ("A.jpg", "x/A.jpg"),
        ("old/Rex", "dogs/old/rex.jpg"),
        ("/photos/x/a.jpg", "x/a.jpg"),
    ],
)
def test_a_path_matches_the_one_image_that_it_can_mean(typed, image):
    assert read(f"{typed},c") == Labels({image: "c"}, [])


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("ex.jpg,c", "matches no image"),
        ("birds/1.jpg,c", "matches no image"),
        ("1.jpg,c", "matches 2 images; give more of the path"),
        ("X/A.JPG,c", "matches 2 images; give more of the path"),
        ("rex.jpg,", "has no category"),
        ("rex.jpg;dog", "has no category"),
        (",dog", "has no path"),
        ("rex.jpg,,dog", 'has no category; "dog" may be in the wrong column'),
        ("dog,rex.jpg", "matches no image; its cells may be swapped"),
        *(
            (f"rex.jpg,{error}", f"has the error {error} in place of a category")
            for error in ("#N/A", "#REF!", "#DIV/0!", "#NAME?", "#NV", "#ЗНАЧ!", "Err:502")
        ),
        ("rex.jpg,big, old", "has more cells than the header; put its text in quotes"),
    ],
)
def test_a_row_that_cannot_be_used_is_reported_with_its_line(row, reason):
    assert read(f"\n{row}") == Labels({}, [Skipped(row.split(",")[0], f"Line 3 {reason}.")])


def test_rows_that_contradict_each_other_are_both_reported():
    labels = read("rex.jpg,a\nold/rex.jpg,b")
    assert labels.categories == {}
    assert [problem.path for problem in labels.problems] == ["rex.jpg", "old/rex.jpg"]


def test_the_whole_path_outranks_one_that_ends_like_it():
    labels = read("gone/1.jpg,a\n1.jpg,b\n/p/cats/1.jpg,c", ["1.jpg", "cats/1.jpg"])
    assert labels.categories == {"1.jpg": "b", "cats/1.jpg": "c"}
    assert [problem.path for problem in labels.problems] == ["gone/1.jpg"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "needs a header"),
        (b"name,kind\na.jpg,b", "needs a header"),
        (b"path,category,Category\n", "more than one"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "CSV UTF-8"),
        (workbook(a=[["path", "category"]])[:-99], "CSV UTF-8"),
        (workbook(a=[["file"]]), "needs a header"),
        (workbook(a=[["path", "category"]], b=[["path", "category"]]), '"a" and "b"'),
        (b'path,category\na.jpg,"open\nb.jpg,c\n', "Line 2 .* quote"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_file_that_cannot_be_read_says_what_to_change(data, message):
    with pytest.raises(NearsightError, match=message):
        read_labels(data, PATHS)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(NearsightError, match=r"missing\.csv"):
        read_labels(tmp_path / "missing.csv", PATHS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("category", ["niño", "crème brûlée", "Größe", "5 €"])
def test_excels_text_encodings_give_the_same_labels(encoding, category):
    filler = "\t\r\n" * 20_000
    text = f"path\tcategory\r\n{filler}caf\u00e9.jpg\t{category}\r\n"
    labels = read_labels(text.encode(encoding), PATHS)
    assert labels.categories == {"cafe\u0301.jpg": category}
    assert len(labels.problems) == (encoding == "cp1252")


def test_letters_that_depend_on_the_code_page_are_shown_and_others_are_not():
    [doubt] = read_labels("path,category\nrex.jpg,kočky\n".encode("cp1250"), PATHS).problems
    assert 'Line 2 was read in Windows-1252 as "koèky"' in doubt.reason
    assert read_labels("path,category\ncafé.jpg,a\n".encode("cp1252"), PATHS).problems == []


def test_a_workbook_is_read_from_the_sheet_that_has_the_header():
    rows = [["My photos"], [], [None, "Category", "Path"], [None, "001", "cats/1.jpg", "a note"]]
    rows += [[None, 7, "dogs/1.jpg"], [], [None, datetime.date(2024, 5, 1), "rex.jpg"]]
    data = workbook(notes=[["Nothing here"]], labels=[*rows, [None, "猫", "lost.jpg"]])
    assert read_labels(data, PATHS) == Labels(
        {"cats/1.jpg": "001", "dogs/1.jpg": "7", "dogs/old/rex.jpg": "2024-05-01"},
        [Skipped("lost.jpg", "Line 8 matches no image.")],
    )


def test_a_workbooks_limit_is_on_its_unpacked_size(monkeypatch):
    data = workbook(labels=[["path", "category"]])
    monkeypatch.setattr(label_rows, "LABELS_BYTES_LIMIT", len(data))
    with pytest.raises(NearsightError, match="holds over"):
        read_labels(data, PATHS)


def test_merged_cells_label_each_of_their_rows():
    book, file = openpyxl.Workbook(), io.BytesIO()
    rows = [
        ["cats/1.jpg", "pets"],
        ["dogs/1.jpg"],
        ["rex.jpg"],
        ["A.jpg", "#N/A"],
        ["x/a.jpg", "z"],
    ]
    for row in [["path", "category"], *rows]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.active.merge_cells("A6:B6")
    book.save(file)
    labels = read_labels(file.getvalue(), PATHS)
    assert labels.categories == {"cats/1.jpg": "pets", "dogs/1.jpg": "pets"}
    assert [it.path for it in labels.problems] == ["rex.jpg", "A.jpg", "x/a.jpg"]


@pytest.mark.parametrize("cell", ["sea\u00a0view", "sea view\0\0", "\u200bsea view\u00a0"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_what_cannot_be_seen_makes_no_other_category(cell, encoding):
    labels = read_labels(f"path,category\nrex.jpg\0,{cell}".encode(encoding), PATHS)
    assert labels == Labels({"dogs/old/rex.jpg": "sea view"}, [])


def test_a_cell_may_be_long():
    data = f"path,category,mask\nrex.jpg,#1,{'0 ' * 200_000}".encode()
    assert read_labels(data, PATHS).categories == {"dogs/old/rex.jpg": "#1"}


def placed(rows, places):
    sheet = label_rows.read_sheet(f"path,category\n{rows}".encode())
    return match_labels(sheet, places, places.get)


@pytest.mark.parametrize(
    ("typed", "image", "used", "reported"),
    [
        ("test/0.png", "0.png", True, False),
        ("../Test/0.png", "0.png", True, False),
        ("/data/test/0.png", "0.png", True, False),
        ("D:\\sets\\test\\0.png", "0.png", True, False),
        ("/home/me/photos/cats/0.png", "cats/0.png", True, False),
        ("/home/me/photos/0.png", "0.png", True, True),
        ("sets/test/0.png", "0.png", True, True),
        ("train/0.png", "0.png", False, True),
        ("dogs/0.png", "0.png", False, True),
        ("2023/cats/0.png", "cats/0.png", False, True),
        ("/data/train/0.png", "0.png", False, True),
        ("C:/seg_train/cats/0.png", "cats/0.png", False, True),
    ],
)
def test_a_rows_folders_must_agree_with_where_the_image_is(typed, image, used, reported):
    labels = placed(f"{typed},dog", {image: f"/data/test/{image}"})
    assert (labels.categories, len(labels.problems)) == ({image: "dog"} if used else {}, reported)


def test_rows_about_the_images_own_folder_rule_out_those_about_another():
    places = {"0.png": "/new/b/0.png", "1.png": "/new/b/1.png"}
    labels = placed("/old/a/0.png,x\n/old/b/0.png,y\n/old/a/1.png,x", places)
    assert labels.categories == {"0.png": "y"}
    assert [it.path for it in labels.problems] == ["/old/a/0.png", "/old/a/1.png"]


def test_a_row_finds_its_image_by_its_place_among_namesakes():
    places = {"images/0.png": "/a/images/0.png", "images (2)/0.png": "/b/images/0.png"}
    labels = placed("b/images/0.png,y\n/a/images/0.png,x", places)
    assert labels == Labels({"images/0.png": "x", "images (2)/0.png": "y"}, [])
