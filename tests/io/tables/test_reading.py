from datetime import date

import numpy as np
import pytest

from facetide.errors import FacetideError
from facetide.io.tables.reading import read_table
from facetide.io.values import parse_date

CLEAN = "input,to,sex,born-on\nin/zoë.jpg,7.5,female,2015-03-28\nb.jpg,30,,\n"


def read(folder, text, encoding="utf-8"):
    (folder / "jobs.csv").write_bytes(text.encode(encoding))
    return read_table(folder / "jobs.csv", ["input", "to"])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r"),
        CLEAN + "Total,37.5,,\n",
        CLEAN.replace("7.5,female,2015-03-28", "\uff17\uff0e\uff15,\uff26,2015\uff0f03\uff0f28"),  # typed at full width
        '"","input","to","sex","born-on"\n"1","in/zoë.jpg",7.5,"female",2015-03-28\n"2","b.jpg",30,NA,NA\n',  # by R
        "\ufeffsep=;\r\nInput;TO;Sex;Born On;\r\nin\\zoë.jpg;7,5;F;28.03.2015;\r\n;;;;\r\nb.jpg;30;;;\r\n",
        'My jobs, March\n\n --to , input, sex, born_on\n7.5, "in/zoë.jpg", Woman, 2015-03-28\n\n30, "b.jpg" \n',
    ],
)
def test_every_spelling_gives_the_same_values(text, tmp_path):
    assert [
        (row.path("input"), row.number("to"), row.sex("sex"), row.parsed("born-on", parse_date))
        for row in read(tmp_path, text)
    ] == [
        (tmp_path / "in/zoë.jpg", 7.5, "female", date(2015, 3, 28)),
        (tmp_path / "b.jpg", 30, None, None),
    ]


def test_repeated_columns(tmp_path):
    (row,) = read(tmp_path, "input,to,into,into,into\na,1,mum.jpg,,dad.jpg")
    assert row.paths("into") == [tmp_path / "mum.jpg", tmp_path / "dad.jpg"]
    with pytest.raises(FacetideError, match="both"):
        row.path("into")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a.jpg,ten,", ", column 'to': 'ten' is not a number"),
        ('a.jpg,"8,12",', ", column 'to': '8,12' is not a number"),
        ("a.jpg,7,5,", ": has more cells"),
        (",7,", ": column 'input' is empty"),
    ],
)
def test_a_bad_row_fails_alone(line, cause, tmp_path):
    bad, good = read(tmp_path, f"input,to,from\n\n{line}\nb.jpg,30,")
    with pytest.raises(FacetideError, match=f"jobs.csv, row 3{cause}"):
        bad.number("to")
    assert good.number("to") == 30


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("input,age\na,1", "utf-8", "no column is headed 'to'"),
        ("input,to\n,\n", "utf-8", "no rows"),
        ('input,to\na,1\n"b,2\nc,3', "utf-8", "row 3: .*quotation"),
        (CLEAN, "cp1252", "line 2 .*CSV UTF-8"),
    ],
)
def test_a_bad_table(text, encoding, cause, tmp_path):
    with pytest.raises(FacetideError, match=cause):
        read(tmp_path, text, encoding)


def test_random_damage_gives_rows_or_one_line(tmp_path):
    random = np.random.default_rng(0)
    for start in random.integers(0, len(CLEAN), 300):
        damaged = CLEAN[:start] + "".join(random.choice(list('",;\t\r\n\0 ~\\'), 2)) + CLEAN[start + start % 5 :]
        try:
            for row in read(tmp_path, damaged):
                row.path("input"), row.number("to"), row.sex("sex"), row.parsed("born-on", parse_date)
        except FacetideError as error:
            assert "\n" not in str(error)


def test_a_point_that_may_mark_thousands_is_refused(tmp_path):
    with pytest.raises(FacetideError, match=r"row 2, column 'to': '24\.000' could be 24000 or 24,000"):
        read(tmp_path, "input;to\na;24.000\nb;7,5")[0].number("to")
    assert read(tmp_path, "input;to\na;24.125\nb;7.5")[0].number("to") == 24.125


def test_an_accent_may_be_spelt_either_way(tmp_path):
    (tmp_path / "zoe\u0308.jpg").touch()
    joined, apart = read(tmp_path, "input,to\nzo\u00eb.jpg,\u00eb\nzoe\u0308.jpg,e\u0308")
    assert joined.path("input").samefile(apart.path("input"))
    assert joined.text("to") == apart.text("to")


def test_what_only_resembles_a_total_or_an_unknown_is_kept(tmp_path):
    rows = read(tmp_path, "input,to,name\na.jpg,7,Nan\ntotal.jpg,8,Na\ntotal,9,Ann\nNA,10,N/A")
    assert [(row.text("input"), row.text("name")) for row in rows] == [
        ("a.jpg", "Nan"),
        ("total.jpg", "Na"),
        ("total", "Ann"),
        ("NA", None),
    ]
