import pytest

MISTAKES = [
    ("trian", "Did you mean train"),
    ("train model=cein", "Did you mean cien"),
    ("train train.max_minute=1", r"Did you mean train\.max_minutes"),
    ("train budget=smok", "Did you mean smoke"),
    ("train train.steps=many", "Give a whole number"),
    ("train seed=-1", "is negative"),
    ("train cien", "key=value"),
    ("predict --source photos", r"source=\.\.\."),
    ("train data.root={tmp}/empty", "such as data=coco"),
    ("train data=coco", r"needs data\.root"),
    ("train data=coco data.root={tmp}/absent", "absent does not exist"),
    ("train data=coco data.root={tmp}/broken", r"train\.json"),
    ("train data=coco data.root={tmp}/empty", "no images|No animal"),
    ("train data.root={pen} device=tpu", "Choose from: auto, cpu"),
    ("train data.root={pen} model=lwen data.split_by=pig", "split_by cannot be"),
    ("evaluate", "needs run="),
    ("evaluate run={tmp}", "not a run folder"),
    ("evaluate run={weight} split=tset", "Did you mean test"),
    ("predict contour={weight} source={pen}", "where a contour run is needed"),
    ("predict contour={contour} source={tmp}/absent", "absent does not exist"),
    ("predict contour={contour} source={tmp}/empty", "holds no images"),
    ("predict contour={contour} source={pen} min_score=30", "from 0 to 1"),
    ("evaluate run={weight} view=crop", "Unknown view for a model of outline input"),
    ("reproduce table=cien_lwen/7", "Did you mean cien_lwen/7b"),
    ("simulate output_dir={pen}", "already holds files"),
    ("benchmark sections=[part]", "Did you mean parts"),
    ("benchmark models=[cein]", "Did you mean cien"),
    ("benchmark contour={contour} peer={tmp}/broken/train.json", "holds no peer's figures"),
]


@pytest.mark.parametrize(("line", "message"), MISTAKES)
def test_a_mistake_gets_a_short_message(command, pen, contour_run, weight_run, tmp_path, line, message):
    for name, content in (("broken", '{"images": ['), ("empty", '{"images": [], "annotations": []}')):
        (tmp_path / name).mkdir()
        (tmp_path / name / "train.json").write_text(content)
    words = [word.format(tmp=tmp_path, pen=pen, contour=contour_run, weight=weight_run) for word in line.split()]
    with pytest.raises(SystemExit, match=message) as stop:
        command(*words)
    assert len(stop.value.code.splitlines()) == 2
