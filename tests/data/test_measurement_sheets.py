import numpy as np
import openpyxl
import pytest

from livestock_weight.data.measurement_names import measurement_of
from livestock_weight.data.measurement_sheets import Choice, read_herd, read_unweighed
from livestock_weight.errors import UserError

WEIGHTS = [310, 352, 398, 420, 455, 471, 503, 560]
HEIGHTS = [110, 113, 118, 119, 122, 121, 126, 130]
GIRTHS = [158, 164, 173, 176, 183, 186, 190, 201]
TAGS = [9001, 9014, 9022, 9031, 9047, 9055, 9063, 9078]
METRES = np.column_stack([HEIGHTS, GIRTHS]) / 100
NAMES = ["withers_height_m", "chest_girth_m"]
HEADER = "tag,weight,withers height,heart girth"


@pytest.fixture
def sheet(tmp_path):
    """`line` makes each row from its number, tag, kg and the two measurements in cm."""

    def write(header=HEADER, line=lambda n, t, w, h, g: f"{t},{w},{h},{g}", foot=""):
        rows = (line(n + 1, *row) for n, row in enumerate(zip(TAGS, WEIGHTS, HEIGHTS, GIRTHS, strict=True)))
        (path := tmp_path / "herd.csv").write_text("\n".join([header, *rows, foot]), "utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("name", "headers"),
    {
        "withers_height_m": ["Height at withers (cm)", "WitherHeightCm", "withers heigth, in", "altura a la cruz cm"],
        "chest_girth_m": ["Heart girth [mm]", "HG (cm)", "chest circumference in cm", "Brustumfang cm", "胸围(cm)"],
        "body_length_m": ["body_lenght_cm", "Length (m)", "BL_cm", "body (cm) length"],
        "rump_length_m": ["Rump length (cm)"],
        "lower_area_m2": ["LArea (m²)", "lower_area_m2"],
        "slice_volume_m3": ["slice_volume_m3", "Slice volume (L)"],
    }.items(),
)
def test_spellings_of_a_header(name, headers):
    assert {measurement_of(header).name for header in headers} == {name}


def test_what_is_no_body_measurement():
    headers = "weight", "birth weight", "x_m", "flight_height_m", "gestation length", "points", "pen area", "price"
    headers += "BW 12 m", "Gain (12 m)", "Yield (L)", "dam height"
    assert [header for header in headers if measurement_of(header).describes_the_body] == []


LAYOUTS = {
    "plain": (),
    "semicolons": (
        "Herd 7, heights in the yard\n\nNr;Gewicht;Widerristhöhe (m);Brustumfang",
        lambda n, t, w, h, g: f"{n};{w},0;{h / 100};{g}".replace(".", ","),
    ),
    "mixed units": (HEADER, lambda n, t, w, h, g: f"{t},{w},{h / 100},{10 * g}"),
    "thousands": (HEADER + " mm", lambda n, t, w, h, g: f'{t},{w} kg,{h} cm,"{10 * g:,}"'),
    "row of units": (HEADER + " cm\n,lb,mm,cm", lambda n, t, w, h, g: f"{t},{w / 0.45359237:.4f},{10 * h},{g}"),
    "inches unnamed": (HEADER, lambda n, t, w, h, g: f"{t},{w},{h / 2.54:.4f},{g / 2.54:.4f}"),
    "summaries": (
        HEADER,
        lambda n, t, w, h, g: f"{t},{w},{h},{g}",
        "Moyenne,434,120,179\nTotal,3469,959,1431\n,3469,959,1431\n\nTaped in 2021",
    ),
    "numbers that follow the weight": (
        f",{HEADER},carcass weight,price,Row,dose",
        lambda n, t, w, h, g: f"{n - 1},{t},{w},{h},{g},{0.6 * w},{3 * w},{n},{w / 50}",
    ),
    "unweighed and repeated": (HEADER, lambda n, t, w, h, g: f"{t},{w},{h},{g}\n{t},{w},{h},{g}\n{n},n/a,{h},{g}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sheet_as_people_keep_it(sheet, layout):
    herd = read_herd(sheet(*LAYOUTS[layout]), Choice())
    assert [each.name for each in herd.measurements] == NAMES
    assert herd.values == pytest.approx(METRES, abs=1e-5) and herd.weights == pytest.approx(WEIGHTS, abs=1e-3)
    assert len(set(herd.animals)) == 8


def test_worksheets_that_are_headed_alike_are_joined(tmp_path):
    book, rows = openpyxl.Workbook(), [HEADER.split(","), *zip(TAGS, WEIGHTS, HEIGHTS, GIRTHS, strict=True)]
    for name, own in {"May": rows[:5], "June": [row[::-1] for row in (rows[0], *rows[5:])]}.items():
        page = book.create_sheet(name)
        for row in own:
            page.append(row)
    book.save(tmp_path / "herd.xlsx")
    assert read_herd(tmp_path / "herd.xlsx", Choice()).values == pytest.approx(METRES)


@pytest.mark.parametrize("header", ["N,Bull ID", "N,ear tag", "Номер,remark"])
def test_an_animal_measured_twice_is_one_animal(sheet, header):
    def twice(n, t, w, h, g):
        first, second = (f"{2 * n - 1},{t}", f"{2 * n},0{t}") if header[0] == "N" else (f"{t},", f"{t},")
        return f"{first},{w},{h},{g}\n{second},{w + 9},{h},{g + 1}"

    herd = read_herd(sheet(f"{header},weight,withers height,heart girth", twice), Choice())
    assert herd.animals.tolist() == np.repeat(range(8), 2).tolist()


def test_the_file_of_measure_with_weights_added(sheet):
    header = "scan,animal,posture,x_m,withers_height_m,area_m2,points,weight_kg,weight_low_kg,problems,weight"
    foot = "s9,1,standing,5,1.11,,70,1,1,,310\ns9,2,lying,9,,0.9,80,,,,333"
    path = sheet(header, lambda n, t, w, h, g: f"s{n},1,standing,{n / 3},{h / 100},,{t},{w + 5},{w - 9},,{w}", foot)
    herd = read_herd(path, Choice())
    assert ([each.name for each in herd.measurements], herd.posture) == (NAMES[:1], "standing")
    assert (herd.weights.tolist(), herd.animals.tolist()) == ([*WEIGHTS, 310], [*range(8), 0])


def test_estimates_are_never_taken_for_scale_weights(sheet):
    with pytest.raises(UserError, match="no column of scale weights"):
        read_herd(sheet("tag,girth,weight_kg,weight_low_kg", lambda n, t, w, h, g: f"{t},{g},{w},"), Choice())


def test_a_tag_added_to_the_file_of_measure_beats_its_numbers(sheet):
    path = sheet("scan,animal,withers_height_m,weight,tag", lambda n, t, w, h, g: f"s{n},1,{h / 100},{w},{n % 4}7")
    assert read_herd(path, Choice()).animals.tolist() == [0, 1, 2, 3] * 2


def test_named_columns_of_any_spelling(sheet):
    herd = read_herd(sheet("who,y,a,b"), Choice("y", ["b"], "who"))
    assert (herd.values[:, 0].tolist(), herd.weights.tolist()) == (GIRTHS, WEIGHTS)


def test_a_sheet_to_weigh_may_be_in_other_units_and_keeps_every_animal(sheet):
    herd = read_herd(sheet(), Choice())
    usual = dict(zip(herd.measurements, np.median(herd.values, 0), strict=True))
    new = read_unweighed(sheet("id,girth,WiH", lambda n, t, w, h, g: f"{t},{10 * g},{h / 100}", "77,,"), usual)
    assert new.values[:8] == pytest.approx(METRES) and np.isnan(new.values[8]).all()


@pytest.mark.parametrize(
    ("header", "foot", "choice", "message"),
    [
        ("tag,weight,a,b", "", Choice(), "data.features.*'a', 'b'"),
        ("tag,price,withers height,girth", "", Choice(), "no column of scale weights"),
        ("tag,weight,live weight,girth", "", Choice(), "Both 'weight' and 'live weight'"),
        ("tag,weight,chest girth,heart girth", "", Choice(), "Both 'chest girth' and 'heart girth'"),
        ("tag,weight,withers height (m),girth", "", Choice(), "would suit in cm"),
        (HEADER, "9090,400,12o,170", Choice(), "line 10: '12o' under 'withers height'"),
        (HEADER, "9090,400,120,5,170", Choice(), "line 10 has more cells"),
        (HEADER, "", Choice(features=["tag"]), "an id"),
        (HEADER, "", Choice(features=["weight"]), "the weight"),
        (HEADER, "", Choice(target="wieght of calf"), "Unknown column in data.target"),
    ],
)
def test_what_cannot_be_read_is_named(sheet, header, foot, choice, message):
    with pytest.raises(UserError, match=message):
        read_herd(sheet(header, foot=foot), choice)


def test_pounds_under_a_bare_header_are_not_taken_for_kilograms(sheet):
    with pytest.raises(UserError, match=r"about twice(.|\n)*weight \(lb\)"):
        read_herd(sheet(HEADER, lambda n, t, w, h, g: f"{t},{2.2 * w:.0f},{h / 2.54:.1f},{g / 2.54:.1f}"), Choice())


def test_measurements_of_simulated_scans_are_simulated(sheet):
    path = sheet("scan,weight,girth", lambda n, t, w, h, g: f"simulated-pasture,{w},{g}")
    assert read_herd(path, Choice()).simulated
