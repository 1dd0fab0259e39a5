import numpy as np
import pytest

from nearsight.files.csv_cells import to_csv
from nearsight.files.label_matching import Labels, match_labels
from nearsight.files.label_rows import read_sheet


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", "\t=1", " =1"])
def test_text_never_starts_a_formula(text):
    assert to_csv([text], [[text]]).decode("utf-8-sig") == f"'{text}\r\n" * 2


def test_numbers_stay_numbers():
    row = [-1, -0.5, np.float32(-0.25), np.float64(-2.5), np.int64(-3), None, "plain"]
    assert to_csv(["a"], [row]) == b"\xef\xbb\xbfa\r\n-1,-0.5,-0.25,-2.5,-3,,plain\r\n"


def test_a_written_labels_file_reads_back_unchanged():
    texts = ["=1", "'=1", "''-1", "'90s", "'", " a", "a ", " ", "NA", "001", "猫 🐈", "a\\b"]
    texts += ['say "hi"', "a,b;c\td", "two\nlines", "a\rb", "category", "a/b", "#N/A"]
    categories = {f"{text}.jpg": text for text in texts}
    data = to_csv(["path", "category"], categories.items())
    assert match_labels(read_sheet(data), categories) == Labels(categories, [])


def test_an_exports_uncategorised_pictures_are_counted_and_are_no_problem():
    data = to_csv(["path", "category"], [["a.jpg", "cat"], ["b.jpg", None]])
    assert match_labels(read_sheet(data), ["a.jpg", "b.jpg"]) == Labels({"a.jpg": "cat"}, [], 1)
