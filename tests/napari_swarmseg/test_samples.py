import gc
import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PIL import Image

from napari_swarmseg.dock import PLUGIN
from napari_swarmseg.samples import prox1_section
from swarmseg.errors import InputError


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = self.server.replies.pop(0)
        if status:  # Otherwise the connection drops, as when the network goes.
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)


@pytest.fixture
def allen(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/image_download/1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def jpeg():
    file = io.BytesIO()
    Image.new("RGB", (60, 40)).save(file, "JPEG")
    return file.getvalue()


def test_the_simulated_section_says_that_it_is(viewer):
    (layer,) = viewer.open_sample(PLUGIN, "simulated_section")
    assert "simulated" in layer.name.lower()


def test_prox1_is_downloaded_once_and_shown_to_scale(allen, tmp_path):
    allen.replies = [(200, jpeg())]
    for _ in range(2):
        ((pixels, settings, _),) = prox1_section(allen.url, tmp_path)
        assert pixels.shape == (40, 60, 3)
        assert settings["scale"] == (4.196, 4.196)


# pooch leaves the connection of a refused request to the garbage collector.
@pytest.mark.filterwarnings("ignore:unclosed <socket:ResourceWarning")
@pytest.mark.parametrize("reply", [(None, b""), (503, b""), (200, b"<html>Log in</html>")])
def test_a_failed_download_gives_a_plain_message_and_can_be_tried_again(allen, tmp_path, reply):
    allen.replies = [reply, (200, jpeg())]
    with pytest.raises(InputError, match="Check the connection"):
        prox1_section(allen.url, tmp_path)
    assert len(prox1_section(allen.url, tmp_path)) == 1
    gc.collect()
