"""Paths, web addresses and size limits."""

import gzip
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from lmteach.errors import LmteachError
from lmteach.tables import source
from lmteach.tables.read import read_table

BODY = b"# a title\nx,y\n1,2\n"
LENGTHS = {"/my%20data.csv": len(BODY), "/cut": 99, "/huge": 10**12, "/unsized": None}
TOWN = "town\nŁódź\n"
SPECIAL = {
    "/packed": (("Content-Encoding", "gzip"), gzip.compress(TOWN.encode())),
    "/declared": (("Content-Type", "text/csv; charset=iso-8859-2"), TOWN.encode("iso-8859-2")),
    "/marked": (("Content-Type", "text/csv; charset=iso-8859-1"), TOWN.encode("utf-8-sig")),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path in SPECIAL and "Python" not in self.headers["User-Agent"]:
            header, body = SPECIAL[self.path]
            self.send_response(200)
            self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)
            return
        self.send_response(200 if self.path in LENGTHS else 404)
        if length := LENGTHS.get(self.path):
            self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(BODY)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("path", ["/my data.csv", "/my%20data.csv", "/unsized"])
def test_address(site, path):
    assert read_table(site + path).to_dict("list") == {"x": [1], "y": [2]}


@pytest.mark.parametrize(
    ("path", "words"), [("/gone", "404"), ("/cut", "download failed"), ("/huge", "limit")]
)
def test_failed_download(site, path, words):
    with pytest.raises(LmteachError, match=words):
        read_table(site + path)


@pytest.mark.parametrize("path", SPECIAL)
def test_what_the_server_declares_is_honoured(site, path):
    assert read_table(site + path).to_dict("list") == {"town": ["Łódź"]}


def test_gzip_is_limited_and_checked(read, monkeypatch):
    packed = gzip.compress(1000 * BODY)
    with pytest.raises(LmteachError, match="damaged gzip"):
        read(packed[:-20])
    monkeypatch.setattr(source, "MAX_BYTES", 1000)
    with pytest.raises(LmteachError, match="limit of 1,000 bytes"):
        read(packed)


def test_limit_holds_without_a_declared_length(site, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 5)
    with pytest.raises(LmteachError, match="limit of 5 bytes"):
        read_table(f"{site}/unsized")


def test_wrong_paths(tmp_path):
    (tmp_path / "heights.csv").touch()
    for path, words in [
        (tmp_path / "height.csv", "Did you mean 'heights.csv'"),
        (tmp_path / "old" / "heights.csv", "no such file in .*old"),
        (tmp_path, "is a folder"),
        (tmp_path.as_uri(), "Only http"),
        ("a\0b", "will not open"),
        (3, "path or web address"),
    ]:
        with pytest.raises(LmteachError, match=words):
            read_table(path)


def test_limits(read, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(source.MAX_BYTES + 1)
    with pytest.raises(LmteachError, match="100,000,000 bytes"):
        read_table(tmp_path / "huge.csv")
    with pytest.raises(LmteachError, match="16,384 columns"):
        read(2 * ("x," * 20_000 + "\n"))
    with pytest.raises(LmteachError, match="20,000,000 cells"):
        read(2000 * (10_000 * "," + "x\n"), sep=",", encoding="ascii")


def test_manual_runs_in_an_empty_folder(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/reading-files.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["plants"]["height"].tolist() == [12.5, 14.25, 17.0]
