import json
import shutil

import pytest
from PIL import Image


@pytest.fixture
def check(command, tmp_path):
    def run(*words, **keys):
        return json.loads((command("check", *words, **keys, output_dir=tmp_path / "out") / "check.json").read_text())

    return run


def test_the_faults_of_a_data_set_are_found_and_nothing_else(check, pen, tmp_path):
    root = shutil.copytree(pen, tmp_path / "pen")
    files = {path.name: json.loads(path.read_text()) for path in root.glob("*.json")}
    first, twin, broken = min(root.glob("Train/*")), min(root.glob("Test/*")), min(root.glob("Val/*"))
    Image.open(first).point(lambda level: level + 3).save(twin)
    broken.write_bytes(broken.read_bytes()[:999])
    header, *lines = (line.split(",") for line in (root / "weight_data.csv").read_text().splitlines())
    lines[0][-1], lines[1][1:] = str(10 * float(lines[0][-1])), ["0"] * (len(header) - 1)
    (root / "weight_data.csv").write_text("\n".join(map(",".join, [header, *lines])))
    report = check("data=lisap", f"data.root={root}")
    labels = [each["category_id"] for file in files.values() for each in file["annotations"]]
    assert (report["images"], report["instances"]) == (126, len(labels))
    assert report["weighed"] == len(labels) - labels.count(28)
    expected = [
        f"{broken.name} cannot be read",
        "line 2: '2022/05/29' is",
        "Animal '27' gains",
        "Animal '27' weighs",
        "Animals shared between",
        f"between train and test: {first.name} and {twin.name}.",
        "unweighed: '28' on",
        "While reading",
    ]
    assert all(any(words in problem for problem in report["problems"]) for words in expected)
    assert all(any(words in problem for words in expected) for problem in report["problems"])
    assert Image.open(tmp_path / "out" / "contact-sheet.png").width > 1000


def test_a_gain_of_twenty_kilograms_in_a_day(check, tmp_path):
    (tmp_path / "a.csv").write_text("id,2022-03-08,2022-03-09,2022-03-29\n7,60,80,99\n8,60,63,85\n")
    assert check(source=tmp_path / "a.csv")["problems"] == [
        "Animal '7' gains 20.0 kg in 1 day: 60 kg on 2022-03-08, and 80 kg on 2022-03-09."
    ]


def test_a_thousands_comma_makes_no_outlier(check, tmp_path):
    rows = "".join(f"{number},{950 + 5 * number},70\n" for number in range(9))
    (tmp_path / "a.csv").write_text(f'id,price,weight\n{rows}9,"1,050",70\n10,96,70\n')
    (problem,) = check(source=tmp_path / "a.csv")["problems"]
    assert "'price' is 96," in problem


def test_the_hereford_length_of_452(check, shared_data):
    report = check("data=table", f"data.root={shared_data / 'cattle-hereford'}")
    (found,) = (problem for problem in report["problems"] if "While reading" not in problem)
    assert report["weighed"] == 103 and "'oblique body length' is 452" in found


def test_names_stay_text_in_the_terminal_and_odd_paths_are_taken(check, command, tmp_path, capsys):
    sheet = tmp_path / "a=[1], ${b} é" / "s.csv"
    sheet.parent.mkdir()
    sheet.write_text("id,2022-03-08,2022-03-09\n[red]\x1b[2J7,60,80\n")
    assert len(check(source=sheet)["problems"]) == 1
    printed = capsys.readouterr().out
    assert "[red]" in printed and "\x1b" not in printed
