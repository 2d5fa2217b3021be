"""Small data sets in the publishers' layouts, on disk and on a loopback server."""

import errno
import hashlib
import io
import os
import re
import shutil
import socket
import stat
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from manifests import manifest

from bearing_rul.core.errors import InputError
from bearing_rul.core.settings import parse
from bearing_rul.datasets import download, phm2012, xjtu_sy
from bearing_rul.datasets.published import digest
from bearing_rul.reading.presets import PHM2012, XJTU_SY

RNG = np.random.default_rng(0)
LIVES = {
    "Bearing1_1": (RNG.integers(-48148, 48148, (3, 200)) / 1000).astype(np.float32),
    "Bearing1_4": (RNG.integers(-48148, 48148, (5, 200)) / 1000).astype(np.float32),
}


def life(folder, name, *, count=None, separator=","):
    return {
        f"{folder}/{name}/acc_{number:05}.csv": "".join(
            f"9,39,39,1.6558e+005,{x:g},0.5\n" for x in row
        ).replace(",", separator)
        for number, row in enumerate(LIVES[name][:count], 1)
    }


LEARNING = life("Learning_set", "Bearing1_1") | {"Learning_set/Bearing1_1/temp_00001.csv": "1,2"}
FULL = life("Full_Test_Set", "Bearing1_4", separator=";")
TRUNCATED = life("Test_set", "Bearing1_4", count=3)
SECOND = "Full_Test_Set/Bearing1_4/acc_00002.csv"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)


PARTS = {
    "Test_set.zip": zipped(TRUNCATED),
    "Training_set.zip": zipped(LEARNING),
    "Validation_Set.zip": zipped(FULL),
}
NASA = zipped({"10. FEMTO Bearing/FEMTOBearingDataSet.zip": zipped(PARTS)})
GITHUB = zipped({f"repo-129d/{name}": text for name, text in (TRUNCATED | LEARNING | FULL).items()})


class Handler(BaseHTTPRequestHandler):
    """Serves `server.files`, spoiling one answer for each entry in `server.faults`."""

    def do_GET(self):
        server, span = self.server, self.headers["Range"]
        server.asked.append(span)
        fault = server.faults.pop(0) if server.faults else None
        body, status, headers = server.files.get(self.path, b""), 200, {}
        if isinstance(fault, int) or not body:
            body, status, headers = b"", fault or 404, server.refusal
        elif fault == "page":
            body, headers = b"<html>Sign in</html>", {"Content-Type": "text/html; charset=utf-8"}
        elif span and server.ranges:
            first, last = re.fullmatch(r"bytes=(\d+)-(\d*)", span).groups()
            first, last = int(first), min(int(last or len(body)), len(body) - 1)
            headers = {"Content-Range": f"bytes {first}-{last}/{len(body)}"}
            body, status = body[first : last + 1], 206 if first <= last else 416
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        body = body[: len(body) // 2] if fault in ("drop", "stall") else body
        server.sent += len(body)
        self.wfile.write(body)
        if fault == "stall":
            self.rfile.read(1)  # until the client hangs up

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "CHUNK_BYTES", 512)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(files={"/nasa": NASA, "/github": GITHUB}, faults=[], asked=[])
        vars(server).update(ranges=True, refusal={}, sent=0, pauses=[])
        server.mirror = lambda name, sha256=None: {
            "url": f"http://127.0.0.1:{server.server_port}/{name}",
            "sha256": sha256,
        }
        monkeypatch.setattr(download, "time", SimpleNamespace(sleep=server.pauses.append))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BEARING_RUL_DATA", str(tmp_path / "raw"))
    counts = {name: len(snapshots) for name, snapshots in LIVES.items()}
    small = replace(
        phm2012.Source.publication,
        preset=replace(PHM2012, samples=200),
        counts=counts,
        digests={name: digest(snapshots) for name, snapshots in LIVES.items()},
        truncated={"Bearing1_4": 3},
    )
    monkeypatch.setattr(phm2012.Source, "publication", small)
    return tmp_path / "raw/phm2012"


def source(*mirrors):
    return phm2012.Source(bearings=list(LIVES), mirrors=mirrors)


def assert_reads(*mirrors):
    lives = list(phm2012.read(source(*mirrors), "horizontal"))
    assert [(b.name, b.life_s) for b, _ in lives] == [("Bearing1_1", 20), ("Bearing1_4", 40)]
    for bearing, recording in lives:
        np.testing.assert_array_equal(recording.snapshots, LIVES[bearing.name])


def refusal(*mirrors):
    with pytest.raises(InputError) as caught:
        list(phm2012.read(source(*mirrors), "horizontal"))
    return str(caught.value)


@pytest.mark.parametrize(
    "files",
    [
        TRUNCATED | LEARNING | FULL,
        {f"my data/a/b/c/{name}": text for name, text in (LEARNING | FULL).items()},
        {name.upper(): text for name, text in (LEARNING | FULL).items()},
        {"10.+FEMTO+Bearing.zip": NASA},
        {"downloads/master.ZIP": GITHUB, "broken.zip": b"PK"},
        PARTS,
        TRUNCATED | LEARNING | {"rest.zip": NASA},
    ],
)
def test_the_users_copy_is_used_without_a_download(folder, server, files):
    write(folder, files)
    assert_reads(server.mirror("nasa"))
    assert server.asked == []


def test_the_manifest_follows_the_content_and_not_the_place(folder, tmp_path, monkeypatch):
    write(folder, LEARNING | FULL)
    first = manifest(phm2012, source())
    monkeypatch.setenv("BEARING_RUL_DATA", str(tmp_path / "other"))
    write(tmp_path / "other/phm2012", {"nasa.zip": NASA})
    assert manifest(phm2012, source()) == first
    write(tmp_path / "other/phm2012/unpacked", {"Bearing1_4/acc_00002.csv": FULL[SECOND] + "\n"})
    assert manifest(phm2012, source()) != first


@pytest.mark.parametrize("packed", [False, True])
def test_a_truncated_copy_is_never_a_whole_life(folder, packed):
    files = LEARNING | TRUNCATED
    write(folder, {"all.zip": zipped(files)} if packed else files)
    assert "truncated copies are no whole lives: Bearing1_4" in refusal()


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({SECOND: None}, "Bearing1_4/acc_00002.csv is missing"),
        ({SECOND.replace(".csv", " (1).csv"): "x"}, "acc_00002 (1).csv and acc_00002.csv have"),
        ({SECOND.replace("02", "06"): FULL[SECOND]}, "acc_00006.csv: this bearing's snapshots"),
        ({SECOND: FULL[SECOND].split("\n", 1)[1]}, "acc_00002.csv: expected 200 samples, got 199"),
        ({SECOND: FULL[SECOND][:-12]}, "acc_00002.csv: cannot be read"),
        ({SECOND: "9;39;39;0;nan;0\n" * 200}, "acc_00002.csv: the horizontal samples are not"),
        ({SECOND: "9;39;39;0;1;0\n" * 200}, "Bearing1_4: the horizontal samples are not"),
    ],
)
def test_a_damaged_file_is_named(folder, change, message, packed):
    files = {name: text for name, text in (LEARNING | FULL | change).items() if text}
    write(folder, {"all.zip": zipped(files)} if packed else files)
    assert message in refusal()
    assert not (folder / "unpacked/Bearing1_4").exists()


@pytest.mark.parametrize("name", ["../out.csv", "Bearing1_1/../../../acc_1.csv", "..\\x", "link"])
def test_a_member_that_points_outside_is_refused(folder, tmp_path, name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK if name == "link" else stat.S_IFREG) << 16
    write(folder, {"all.zip": zipped({"inner.zip": zipped(LEARNING | FULL | {member: ".."})})})
    assert "may point outside its folder" in refusal()
    assert not list(tmp_path.rglob("*.csv"))


def test_a_download_happens_once(server):
    mirror = server.mirror("nasa", hashlib.sha256(NASA).hexdigest())
    with ThreadPoolExecutor(3) as pipelines:
        list(pipelines.map(assert_reads, [mirror] * 3))
    assert_reads(mirror)
    assert server.asked == [None]


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("fault", ["drop", "stall", 429, 503])
def test_a_passing_fault_is_retried(server, monkeypatch, fault, ranges):
    if fault == "stall":
        monkeypatch.setattr(download, "SILENCE_S", 0.3)
    server.faults, server.ranges = [fault], ranges
    assert_reads(server.mirror("nasa", hashlib.sha256(NASA).hexdigest()))
    assert len(server.asked) >= 2


def test_a_download_resumes_in_the_next_run(server):
    server.faults = ["drop", "drop", 404]
    assert "HTTP 404" in refusal(server.mirror("nasa"))
    assert_reads(server.mirror("nasa"))
    assert server.sent <= len(NASA) + 2 * download.CHUNK_BYTES


def test_a_download_that_was_killed_while_unpacking_is_not_repeated(server, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "copyfileobj", interrupt)
        assert_reads(server.mirror("github"))
    assert_reads(server.mirror("github"))
    assert server.sent == len(GITHUB)


@pytest.mark.parametrize(
    ("headers", "pause_s"),
    [
        ({"Retry-After": "17"}, 17),
        ({"RateLimit": '"resolvers";r=0;t=283'}, 283),
        ({"RateLimit": '"day";r=40;t=80000, "burst"; t=20; r=0', "Retry-After": "3"}, 20),
        ({"RateLimit": '"resolvers";r=2999;t=283'}, 1),
    ],
)
def test_the_pause_that_a_server_asks_for_is_kept(server, headers, pause_s):
    server.faults, server.refusal = [429], headers
    assert_reads(server.mirror("nasa"))
    assert server.pauses == [pause_s]


@pytest.mark.parametrize(
    ("faults", "body", "sha256", "message"),
    [
        (["page"], NASA, None, "a web page"),
        ([403], NASA, None, "HTTP 403"),
        ([429] * 5, NASA, None, "HTTP 429, after 5 attempts"),
        ([], NASA, "0" * 64, "expected the SHA-256"),
        ([], b"<html>Sign in</html>", None, "cannot be unpacked"),
        ([], zipped(FULL).replace(b";0.5", b";0.6", 1), None, "Bad CRC"),
        ([], zipped(FULL | {SECOND: "9;39;39;0;1;0\n" * 200}), None, "not those published"),
        ([], zipped(LEARNING | TRUNCATED), None, "no whole life of Bearing1_4"),
    ],
    ids=["page", "forbidden", "busy", "hash", "no zip", "checksum", "digest", "truncated"],
)
def test_a_bad_source_is_passed_over(server, folder, capsys, faults, body, sha256, message):
    server.faults, server.files["/bad"] = faults, body
    assert_reads(server.mirror("bad", sha256), server.mirror("github"))
    assert message in capsys.readouterr().err
    assert not any(path.stat().st_size for path in folder.glob(".*.partial"))


@pytest.mark.parametrize("fault", [OSError(errno.ENETUNREACH, "Unreachable"), TimeoutError()])
def test_offline_it_says_what_to_fetch_and_where_to_put_it(server, folder, monkeypatch, fault):
    def no_network(*_):
        raise fault

    monkeypatch.setattr(socket.socket, "connect", no_network)
    message = refusal(server.mirror("nasa"))
    assert f"in {folder}, and run again" in message
    assert f"The archive is at {server.mirror('nasa')['url']}" in message
    assert server.pauses == server.asked == []


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_folder_that_takes_no_data_is_named(folder, server, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    write(folder, {"nasa.zip": NASA})
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfileobj", refuse)
        assert f"cannot write to {folder}: {os.strerror(code)}" in refusal(server.mirror("nasa"))
    assert_reads()
    assert server.asked == []


def test_an_unpacked_copy_is_only_read(folder):
    write(folder, LEARNING | FULL)
    before = sorted(folder.rglob("*"))
    phm2012.fetch(source())
    assert_reads()
    assert sorted(folder.rglob("*")) == before


@pytest.mark.parametrize("ranges", [True, False])
def test_only_the_chosen_xjtu_sy_bearings_are_fetched(server, monkeypatch, ranges):
    small = replace(xjtu_sy.Source.publication, preset=replace(XJTU_SY, samples=100))
    monkeypatch.setattr(xjtu_sy.Source, "publication", small)
    monkeypatch.setattr(download, "BLOCK_BYTES", 8192)
    header = "Horizontal_vibration_signals,Vertical_vibration_signals\r\n"
    bearings = {"35Hz12kN/Bearing1_1": 123, "37.5Hz11kN/Bearing2_4": 42, "40Hz10kN/Bearing3_5": 114}
    files = {
        f"XJTU-SY_Bearing_Datasets/{bearing}/{number}.csv": header + f"0.125,{number}\r\n" * 100
        for bearing, count in bearings.items()
        for number in range(1, count + 1)
    }
    server.files["/xjtu"], server.ranges = zipped(files), ranges
    server.faults = [None, None, "drop", 429, "drop"]
    chosen = xjtu_sy.Source(bearings=["Bearing2_4"], mirrors=[server.mirror("xjtu")])
    [(bearing, recording)] = xjtu_sy.read(chosen, "vertical")
    assert bearing.life_s == 41 * 60
    assert recording.snapshots[:, 0].tolist() == list(range(1, 43))
    assert (server.sent < len(server.files["/xjtu"]) / 3) == ranges
    assert len(xjtu_sy.unused(chosen)) == 14
    with pytest.raises(InputError, match="lacks Bearing1_2\n"):
        xjtu_sy.fetch(xjtu_sy.Source(bearings=["Bearing1_2", "Bearing2_4"], mirrors=[]))


@pytest.mark.parametrize("names", [["Bearing4_1"], ["Bearing1_1"] * 2, [11], []])
def test_wrong_bearings_are_refused_by_their_key(names):
    with pytest.raises(InputError, match=r"datasets\.xjtu_sy\.bearings"):
        parse(xjtu_sy.Source, {"bearings": names, "mirrors": []}, source="", key="datasets.xjtu_sy")
