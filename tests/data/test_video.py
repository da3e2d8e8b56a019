import contextlib
import datetime
import http.server
import threading
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from skimage.metrics import structural_similarity

from livestock_weight.data.clips import Clip, find_clips
from livestock_weight.data.frame_filters import least_sharpness, novelty_test, perceptual_hash, sharpness, ssim
from livestock_weight.data.identity_logs import read_identity_log
from livestock_weight.data.video import read_stream, read_video, stream_name
from livestock_weight.errors import UserError

TEN = datetime.datetime(2022, 3, 8, 10)


def texture(seed, shape=(96, 128)):
    coarse = np.random.default_rng(seed).integers(256, size=(12, 16, 3), dtype=np.uint8)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_NEAREST)


def film(path, times, rotation=0, **options):
    with av.open(path, "w", options=options) as file:
        stream = file.add_stream("h264", 25, {"crf": "10", "g": "5"}, width=128, height=96)
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, seconds in enumerate(times):
            frame = av.VideoFrame.from_ndarray(texture(number), "rgb24")
            frame.pts, frame.time_base = round(1000 * seconds), Fraction(1, 1000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_frames_have_their_real_times(tmp_path, suffix):
    times = [0, 0.04, 0.08, 0.5, 0.54, 2.0]
    read = list(read_video(film(tmp_path / f"a.{suffix}", times)))
    assert [seconds for seconds, _ in read] == pytest.approx(times, abs=1e-3)
    assert all(np.abs(image - texture(number).astype(int)).mean() < 12 for number, (_, image) in enumerate(read))


@pytest.mark.parametrize("rotation", [90, -90, 180])
def test_a_phones_clip_is_turned_as_opencv_turns_it(tmp_path, rotation):
    path = film(tmp_path / "a.mp4", [0, 0.04], rotation)
    ours, theirs = next(read_video(path))[1], cv2.VideoCapture(str(path)).read()[1][..., ::-1]
    assert ours.shape == theirs.shape == ((96, 128, 3) if rotation == 180 else (128, 96, 3))
    assert np.abs(ours - theirs.astype(int)).mean() < 5


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
def test_a_file_that_breaks_off_gives_its_frames_and_then_says_so(tmp_path, name, options):
    path, read = film(tmp_path / name, np.arange(40) / 5, **options), []
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UserError, match="breaks off after"):
        read.extend(read_video(path))
    assert 12 < len(read) < 28


@contextlib.contextmanager
def camera(content, answers):
    """A server of our own on loopback, which sends the content and hangs up, or refuses, as `answers` say in turn."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            sends = answers.pop(0) if answers else False
            self.send_response(200 if sends else 503)
            self.end_headers()
            self.wfile.write(content * sends)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://farmer:secret@127.0.0.1:{server.server_port}/live?key=secret"
        server.shutdown()


def test_a_dropped_stream_is_opened_again_until_it_stays_away(tmp_path):
    content, times = film(tmp_path / "a.ts", np.arange(10) / 25).read_bytes(), []
    with camera(content, [True, False, True]) as url, pytest.raises(UserError, match="did not come back") as stop:
        times.extend(seconds for seconds, _ in read_stream(url, 2, threading.Event()))
    assert len(times) == 20 and np.all(np.diff(times) > 0) and times[10] - times[9] > 0.5
    assert "secret" not in str(stop.value) + stream_name(url)


def test_numbered_frames_keep_their_gaps_and_their_folders(tmp_path):
    for name in ("a/cam2_9.rf.77.png", "a/cam2_10.rf.12.png", "a/cam2_914.rf.50.png", "b/1.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    first, second = find_clips(tmp_path, track=True, fps=2)
    assert [(shot.number, shot.seconds) for shot in first.shots(None)] == [(9, 0), (10, 0.5), (914, 452.5)]
    assert second.frames == 1 and [clip.moving for clip in find_clips(tmp_path)] == [False]


def test_frames_named_by_the_clock_get_its_times(tmp_path):
    for name in ("100059_1", "100059_2", "100100_1", "100103_1"):
        Image.new("RGB", (8, 8)).save(tmp_path / f"pen_20220308_{name}.png")
    (clip,) = find_clips(tmp_path, track=True)
    assert [shot.seconds for shot in clip.shots(None)] == [0, 0.5, 1, 4] and clip.start == TEN.replace(second=59)


@pytest.mark.parametrize(
    "text",
    [
        "time,id,x,y\n2.5,27,10,20\n",
        "Reader log\n\nTimestamp;Ear tag;X (px);Y (px)\n08.03.2022 10:00:02,5;027;10,0;20,0\n;;;\n",
        "Date,Time,RFID,x,y\n2022/03/08,10:00:02.5 AM,27,10,20\n2022/03/07,10:00:00 AM,28,1,2\n",
        "time,id,x,y\n44628.416695602,27,10,20\n",
        "time,animal_id,x,y\n10:00:02.500,27,10,20\n",
        "time,id,x,y\n2022-03-08T10:00:02.5+08:00,27,10,20\n",
    ],
)
def test_every_spelling_of_a_log_gives_the_sighting(tmp_path, text):
    (tmp_path / "log.csv").write_text(text)
    log = read_identity_log(tmp_path / "log.csv", date_order="day_first")
    assert log.sightings(Clip("a.mp4", None, None, start=TEN)) == [(2.5, "27", (10, 20))]


def test_a_log_whose_seconds_were_dropped_is_refused(tmp_path):
    (tmp_path / "log.csv").write_text("time,id,x,y\n3/28/2022 10:00,27,10,20\n")
    with pytest.raises(UserError, match="no seconds"):
        read_identity_log(tmp_path / "log.csv")


@pytest.mark.parametrize(
    ("header", "end"), [("Entry,Exit", "10:00:03"), ("Time in,Time out", "10:00:03"), ("time,Duration (s)", 2)]
)
def test_a_feeders_visit_lasts_and_needs_its_zone_and_a_known_clock(tmp_path, header, end):
    (path := tmp_path / "log.csv").write_text(f"{header},Tag,Station\n10:00:01,{end},7,Feeder 1\n10:00:01,,8,2\n")
    log = read_identity_log(path, {"feeder_1": [0, 0, 0.5, 0.5]})
    assert [each.seconds for each in log.sightings(Clip("", None, None, start=TEN))] == [1, 2, 3] and log.in_shares
    with pytest.raises(UserError, match="not known what that clock read"):
        log.check([Clip("a.mp4", None, None, start=TEN.replace(tzinfo=datetime.UTC))])
    with pytest.raises(UserError, match=r"\+zones"):
        read_identity_log(path)


def test_a_log_of_clock_times_goes_on_past_midnight(tmp_path):
    (path := tmp_path / "log.csv").write_text("time,id,x,y\n23:58:00,6,1,1\n23:59:30,7,1,1\n00:00:10,8,1,1\n")
    clip = Clip("", None, None, start=TEN.replace(hour=23, minute=59))
    assert [each.seconds for each in read_identity_log(path).sightings(clip)] == [30, 70]


def test_ssim_is_scikit_images():
    first = texture(0)[..., 0]
    second = cv2.blur(first, (5, 5))
    expected = structural_similarity(first, second, use_sample_covariance=False)
    assert ssim(first.astype(np.float32), second.astype(np.float32)) == pytest.approx(expected, abs=1e-4)


def test_ssim_remembers_every_kept_frame_and_the_hash_only_the_last():
    frames = [texture(0), texture(0) // 2 * 2, texture(1), texture(0)]
    distance = int((perceptual_hash(frames[0]) != perceptual_hash(frames[2])).sum())
    assert list(map(novelty_test("ssim"), frames)) == [True, False, True, False]
    assert list(map(novelty_test("phash", distance - 1), frames)) == [True, False, True, True]
    assert list(map(novelty_test("phash", distance), frames)) == [True, False, False, False]


def test_blurred_frames_go_and_a_sharp_video_stays_whole():
    values = np.array(
        [sharpness(cv2.blur(texture(seed), (9, 9)) if seed % 4 == 0 else texture(seed)) for seed in range(40)]
    )
    assert (values < least_sharpness(values, 0.25)).tolist() == [seed % 4 == 0 for seed in range(40)]
    even = np.linspace(0, 1, 1001)
    best = max(even[:-1], key=lambda cut: np.log((even >= cut).sum()) * even[even >= cut].mean())
    assert least_sharpness(even, 0) == pytest.approx(best)
