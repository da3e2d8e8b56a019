import datetime
import random
from collections import Counter
from contextlib import suppress

import openpyxl
import pytest

from livestock_weight.data import tables
from livestock_weight.data.dates import parse_dates
from livestock_weight.data.values import parse_weight
from livestock_weight.data.weigh_sheets import read_weigh_sheet
from livestock_weight.errors import UserError

EARLY, LATE = datetime.date(2022, 3, 8), datetime.date(2022, 3, 15)
CLEAN = "animal_id,date,weight_kg\n27,2022-03-08,85.5\n27,2022-03-15,90\n"
EXPECTED = {("27", EARLY): 85.5, ("27", LATE): 90}


def weights(path, order=None, repairs=None):
    weighings = read_weigh_sheet(path, order, Counter() if repairs is None else repairs)
    return {(row.animal_id, row.date): row.value for row in weighings if row.value}


@pytest.fixture
def sheet(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return tmp_path / "sheet.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", ").upper(),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        "Weights, pen 3,2022-04-01\n\n" + CLEAN + ",,\nMean,,87.75\n,,175.5\nheaviest,,90\n",
        CLEAN + CLEAN,
        CLEAN + "28,2022-03-08,0\n28,2022-03-15,\n29,2022-03-08,n/a\n29,2022-03-15,-1\n",
        'No.,Día,Ear tag,Peso (kg),Height\n1,8/3/22,027,"85,5 kg",60\n2,15/3/22,27.0,90KG,61\n',
        "Pig ID,Date,Weight (lb)\n27,03/08/2022,188.495\n27,03/15/2022,198.42\n",
        "id,date,weight,unit\n27,2022-03-08,85500,g\n27,2022-03-15,198.416,lbs\n",
        "id,date,time,weight\n27,2022-03-08,7:30,85\n27,2022-03-08,17:30,86\n27,2022-03-15,7:30,90\n",
        "耳号,日期,体重\n27,2022年3月8日,85.5\n27,2022年3月15日,90\n",
        ",2022/03/08,2022/03/15\n27,85.5,90\n28,0,\n",
        "Printed;1.4.2022\nPen;Pig;08.03.2022;15.03.2022;Gain\n3;27;85,5;90;4,5\nTotal;;85,5;90;4,5\n",
        "2022/03/15,2022/03/08,\n90,85.5,27\n",
        "id,date,weight\n,,(lb)\n27,2022-03-08,188.5\n27,2022-03-15,198.42\nScale checked\n",
        CLEAN.replace("date", "Date (dd/mm/yyyy)"),
        "No.,Ear no.,Born,When,kg\n28,27,2021-11-01,2022-03-08,85.5\n29,27,2021-11-01,2022-03-15,90\n",
        "Feed: 50 lb bags; pen LB\n" + CLEAN.replace("_kg", ""),
        "Piglets (g)\nid,2022-03-08,2022-03-15\n27,85500,90000\n",
        "id,2022-03-08,2022-03-15\n27,188.5,198.42\n\nAll weights in lb\n",
        "Weights in lb\nid,2022-03-08,2022-03-15\n27,188.5,198.42\n",
    ],
)
def test_every_spelling_gives_the_clean_result(sheet, text):
    assert weights(sheet(text)) == pytest.approx(EXPECTED, abs=0.01)


@pytest.mark.parametrize(
    "rows",
    [
        [["Weighings"], [], ["Animal", "Date", "Weight"], [27.0, EARLY, 85.5], ["027", LATE, "90 kg"]],
        [[None, "Pig", EARLY, LATE], [None, 27, 85.5, 90], [None, "Average", "=C2", "=D2"]],
    ],
)
def test_workbooks(tmp_path, rows):
    book = openpyxl.Workbook()
    book.active.append(["Notes on another sheet"])
    data = book.create_sheet()
    for row in rows:
        data.append(row)
    book.save(tmp_path / "sheet.xlsx")
    assert weights(tmp_path / "sheet.xlsx") == EXPECTED


def test_a_tab_named_for_its_day_dates_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for (animal, date), weight in EXPECTED.items():
        tab = book.create_sheet(str(date))
        tab.append(["id", "weight"]), tab.append([animal, weight])
    book.save(tmp_path / "sheet.xlsx")
    assert weights(tmp_path / "sheet.xlsx") == EXPECTED


def test_excels_own_encoding_matters_only_in_a_name(sheet):
    assert weights(sheet("Wägung\n" + CLEAN, "cp1252")) == EXPECTED
    with pytest.raises(UserError, match=r"line 2: .* not UTF-8"):
        weights(sheet(CLEAN.replace("27", "Bär"), "cp1252"))


def test_skips_are_counted(sheet):
    repairs = Counter()
    weights(sheet(CLEAN + "27,2022-03-15,90\n28,2022-03-15,0\nTotal,,175.5\n"), repairs=repairs)
    assert list(repairs.values()) == [1, 1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "27,2022-03-15,95\n", "line 4: animal 27 has two weights on 2022-03-15: 95 kg here and 90"),
        (CLEAN + "27,15/3/2022,95\n", "two weights"),
        ("id,date,kg\n27,08/03/2022,85\n", r"line 2: .* could be 2022-03-08 or 2022-08-03.\nSet data\.date_order"),
        ("id,date,kg\n27,28/03/2022,85\n27,03/29/2022,85\n", "line 3: the order of day and month"),
        (CLEAN + "28,2022-02-30,85\n", "line 4: '2022-02-30' is not a date"),
        (CLEAN + "28,,85\n", "line 4: .* no date"),
        (CLEAN + "28,2022-03-08,8o\n", "line 4: '8o' is not a weight"),
        (CLEAN + "28,2022-03-08,85500\n", "over the limit"),
        (CLEAN + "28,2022-03-08,85,5\n", "line 4: .* more cells than the header"),
        (CLEAN + '28,2022-03-08,"85\n29,2022-03-08,86\n', "not valid CSV from row 4"),
        (CLEAN + "9.82E+14,2022-03-08,85\n", "rounded by a spreadsheet"),
        ('id,weight\n27,"1,234"\n', r"could be 1\.234 or 1234"),
        ("id,weight (kg),weight (lb)\n27,1,2\n", "could be the weight column"),
        ("id,date,height\n27,2022-03-08,60\n", "no header"),
        ("27,2022-03-08,60\n28,2022-03-08,61\n", "no header"),
        ("id,weight,note\n27,85,5\n", "a number as its note"),
        ("Mark,Pen,2022-03-08,2022-03-15\n27,28,80,85\n", "'Mark' and 'Pen' could be the animal column"),
        ("id,weight\n", "holds no weights"),
    ],
)
def test_doubt_is_explained(sheet, text, message):
    with pytest.raises(UserError, match=message):
        weights(sheet(text))


def test_files_that_cannot_be_read(sheet, tmp_path, monkeypatch):
    for path, message in [
        (sheet(CLEAN).rename(tmp_path / "sheet.xlsx"), "not a readable XLSX"),
        (sheet(CLEAN, "utf-16"), "CSV UTF-8"),
        (tmp_path / "gone.csv", "cannot be opened"),
    ]:
        with pytest.raises(UserError, match=message):
            weights(path)
    monkeypatch.setattr(tables, "MAX_CELLS", 5)
    with pytest.raises(UserError, match="over the limit"):
        weights(sheet(CLEAN))


@pytest.mark.parametrize(
    "text", ["20220308", "2022.3.8", "8 Mar 2022", "08-Mar-22", "Tuesday, March 8, 2022", "44628", "3/8/2022 7:30 AM"]
)
def test_date_spellings(text):
    assert parse_dates({text: ""}, "month_first") == {text: EARLY}


@pytest.mark.parametrize(
    ("value", "kg"),
    [("85.500", 85.5), (1.234, 1.234), ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234", 1234), ("9,200 g", 9.2)],
)
def test_thousands_marks(value, kg):
    assert parse_weight(value) == pytest.approx(kg)


def test_a_damaged_sheet_is_read_or_explained(sheet):
    rng = random.Random(0)
    for _ in range(400):
        text = list(rng.choice([CLEAN, ",2022/03/08,2022/03/15\n27,85.5,90\n"]))
        for _ in range(3):
            text[rng.randrange(len(text))] = rng.choice(["", *',;"\n\0 .-e9²'])
        with suppress(UserError):
            assert all(0 < kg <= 2000 for kg in weights(sheet("".join(text))).values())


def test_real_sheets(shared_data):
    lisap = weights(shared_data / "weigh-sheets/lisap.csv")
    assert len(lisap) == 13 * 22 and lisap["27", EARLY] == 33
    piglets = weights(shared_data / "weigh-sheets/piglets.csv")
    assert len(piglets) == 180 and piglets["10", datetime.date(2021, 9, 3)] == 27.8
    cattle = weights(shared_data / "cattle-hereford/Measurements.xlsx")
    assert len(cattle) == 103 and cattle["1", None] == 415
