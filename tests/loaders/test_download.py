"""The download of Visual Genome, from a server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from scenebase.loaders.download import FILES, download_visual_genome
from scenebase.schema import ScenebaseError
from tests.loaders.helpers import load, scene
from tests.loaders.test_files import zipped


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if (content := server.files.get(self.path[1:])) is None:
            self.send_error(404)
            return
        wanted = self.headers["Range"] if self.headers["If-Range"] == server.version else None
        start = int(wanted[6:-1]) if wanted else 0
        server.starts.append(start)
        self.send_response(206 if wanted else 200)
        self.send_header("Content-Length", str(len(content) - start))
        self.send_header("ETag", server.version)
        self.end_headers()
        self.wfile.write(content[start:][: server.cut_after])

    def log_message(self, *_):
        pass


def corpus(first):
    return {
        name: zipped({name[:-4]: json.dumps([scene(id)])}) for id, name in enumerate(FILES, first)
    }


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.starts, server.version, server.cut_after = corpus(1), [], '"1"', None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("SCENEBASE_VISUAL_GENOME_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("SCENEBASE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        yield server
        server.shutdown()


def test_the_name_alone_downloads_once(server):
    assert len(load("visual-genome")[0]) == len(FILES)
    assert len(load("visual-genome")[0]) == len(server.starts) == len(FILES)


@pytest.mark.parametrize("changed", [False, True])
def test_a_cut_download_resumes_unless_the_file_changed(server, changed):
    server.cut_after = 20
    with pytest.raises(ScenebaseError, match="again to resume"):
        download_visual_genome()
    assert server.starts == [0, 20, 40, 60]
    server.cut_after = None
    if changed:
        server.files, server.version = corpus(100), '"2"'
    folder = download_visual_genome()
    assert server.starts[4] == (0 if changed else 80)
    assert {name: (folder / name).read_bytes() for name in FILES} == server.files


def test_a_missing_or_foreign_file_is_not_kept(server):
    server.files[FILES[0]] = b"<html>Sign in</html>"
    with pytest.raises(ScenebaseError, match="did not give a zip file"):
        download_visual_genome()
    del server.files[FILES[0]]
    with pytest.raises(ScenebaseError, match="answered 404"):
        download_visual_genome()
