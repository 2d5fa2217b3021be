import numpy as np
import pytest

from bearing_rul.core.errors import InputError
from bearing_rul.datasets import phm2012, snapshot_csv, xjtu_sy
from bearing_rul.datasets.snapshot_csv import CHANNELS, Shape, read_column

SHAPE = Shape(samples=3, columns=6)
CLEAN = b"9,39,39,65664,0.552,-0.146\n9,39,39,1.6558e+005,-48.148,0\n9,39,40,1.6e+05,-0,12\n"
HEADER = "Horizontal_vibration_signals,Vertical_vibration_signals\r\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "acc_00001.csv"


@pytest.fixture(params=["general", "compiled"])
def read(request, path, monkeypatch):
    if request.param == "general":
        monkeypatch.setattr(snapshot_csv, "_parse_plain", lambda *_: [0])
    monkeypatch.setattr(snapshot_csv, "BULK_FILES", 1)

    def read(text, channel="horizontal"):
        path.write_bytes(text)
        return read_column([path], SHAPE, channel)[0]

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(b",", b";"),
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b",", b", "),
        CLEAN.replace(b"0.552", b"5.52E-001"),
        CLEAN.rstrip(),
        b"\xef\xbb\xbf" + CLEAN + b"\n\n",
    ],
)
def test_spellings_give_the_same_samples(read, text):
    assert read(text).tobytes() == np.float32([0.552, -48.148, -0.0]).tobytes()
    assert read(text, "vertical").tobytes() == np.float32([-0.146, 0, 12]).tobytes()


@pytest.mark.parametrize(
    "text",
    [
        b"",
        CLEAN[:-8],
        CLEAN * 2,
        CLEAN * 100,
        CLEAN.replace(b"0.552", b""),
        CLEAN.replace(b"0.552", b"0,552"),
        CLEAN.replace(b"0.552", b"0.5.2"),
        CLEAN.replace(b"0.552", b"\xff\x1b\0"),
    ],
)
def test_a_garbled_file_is_named_on_one_printable_line(read, text):
    with pytest.raises(InputError, match=r"acc_00001\.csv") as caught:
        read(text)
    assert str(caught.value).isprintable()


def test_the_compiled_parser_reads_decimals_exactly(path):
    rng = np.random.default_rng(0)
    values = rng.normal(size=5000) * 10.0 ** rng.integers(-3, 5, 5000)
    fields = [f"{value:.{rng.integers(9)}f}" for value in values]
    path.write_text("".join(f"1,2,3,4e+05,{field},0\n" for field in fields))
    out = np.empty((1, 5000), np.float32)
    assert snapshot_csv._parse_plain([path], Shape(5000, 6), 4, out) == []
    assert out.tobytes() == np.float32([float(field) for field in fields]).tobytes()


def test_whatever_the_compiled_parser_accepts_the_general_one_reads_alike(path):
    rng = np.random.default_rng(1)
    alphabet = b'0123456789..--,,;;+e"\n\r \0\xff/'
    accepted = 0
    for _ in range(1500):
        text = bytearray(CLEAN)
        for at in rng.integers(len(text), size=rng.integers(1, 3)):
            text[at : at + rng.integers(3)] = bytes([rng.choice(list(alphabet))]) * rng.integers(3)
        path.write_bytes(text)
        column, out = 4 + rng.integers(2), np.empty((1, 3), np.float32)
        try:
            general = snapshot_csv._parse(path, SHAPE, column).tolist()
        except InputError:
            general = None
        if not snapshot_csv._parse_plain([path], SHAPE, column, out):
            accepted += 1
            assert general is not None, text
            assert out.tobytes() == np.float32(general).tobytes(), text
    assert 100 < accepted < 1400


def test_xjtu_sy_keeps_every_digit(tmp_path):
    values = np.random.default_rng(2).integers(-(2**22), 2**22, (32768, 2)) * (100 / 2**23)
    path = tmp_path / "1.csv"
    path.write_text(HEADER + "".join(f"{x!r},{y!r}\r\n" for x, y in values.tolist()), newline="")
    for channel, expected in zip(CHANNELS, values.T, strict=True):
        np.testing.assert_array_equal(xjtu_sy.read_files([path], channel)[0], np.float32(expected))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("acc_00001.csv", CLEAN, [True, False]),
        ("ACC_00001.CSV", CLEAN.replace(b",", b";"), [True, False]),
        ("temp_00001.csv", b"9,41,47,3,75.88\n", [False, False]),
        ("acc_00001.csv", b"time,x\n0,1\n", [False, False]),
        ("7.csv", HEADER.encode(), [False, True]),
        ("7.csv", b"\xff\xfe\0", [False, False]),
    ],
)
def test_the_publishers_files_are_recognised(tmp_path, name, text, expected):
    (tmp_path / name).write_bytes(text)
    assert [dataset.is_snapshot(tmp_path / name) for dataset in (phm2012, xjtu_sy)] == expected
