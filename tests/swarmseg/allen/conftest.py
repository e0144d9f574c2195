"""A stand-in for the Allen API on loopback, with made-up records in the shape of real ones."""

import fnmatch
import io
import json
import re
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import parse_qs, urlsplit

import pytest
from PIL import Image

EXPERIMENTS = {
    ("Prox1", "sagittal"): [11, 12],
    ("Prox1", "coronal"): [13],
    ("Gt(ROSA)26Sor*", "sagittal"): [14],
    ("Wfs1", "coronal"): [15],
}
PAGE_ROWS = 2


class Atlas(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/v2"
        self.asked = []
        self.faults = defaultdict(list)
        """What goes wrong next, by the end of the path."""
        self.changes = {}
        """Fields to overrule, by image."""
        self.released = Event()

    def sections(self, experiment):
        """Two good ones, of which the first is repeated, and a failed one."""
        return [
            {
                "id": 10 * experiment + n,
                "data_set_id": experiment,
                "section_number": 8 * n,
                "width": 801,
                "height": 603,
                "resolution": 1.049 if experiment == 11 else 1.63,
                "failed": n == 3,
                "specimen_id": None,
            }
            | self.changes.get(10 * experiment + n, {})
            for n in (1, 1, 2, 3)
        ]

    def rows(self, criteria):
        if experiment := re.search(r"data_set_id\$eq(\d+)", criteria):
            return self.sections(int(experiment[1]))
        gene = re.search(r"acronym\$(?:eq|il)'([^']*)'\]", criteria)[1]
        if plane := re.search(r"name\$eq'(\w+)'", criteria):
            return [{"id": each, "failed": False} for each in EXPERIMENTS.get((gene, plane[1]), [])]
        return [
            {"id": index, "acronym": name}
            for index, (name, _) in enumerate(EXPERIMENTS)
            if fnmatch.fnmatch(name.lower(), gene.lower())
        ]

    def reply(self, query):
        if "downsample" in query:
            step, content = 2 ** int(query["downsample"][0]), io.BytesIO()
            Image.radial_gradient("L").resize((801 // step, 603 // step)).save(content, "JPEG")
            return content.getvalue()
        (criteria,) = query["criteria"]
        rows, start = self.rows(criteria), int(re.search(r"start_row\$eq(\d+)", criteria)[1])
        page = rows[start : start + PAGE_ROWS]
        counts = {"start_row": start, "num_rows": len(page), "total_rows": len(rows)}
        return json.dumps({"success": True, "id": 0, **counts, "msg": page}).encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        end, query = url.path.rsplit("/", 1)[1], parse_qs(url.query)
        self.server.asked.append((end, query))
        fault = self.server.faults[end].pop(0) if self.server.faults[end] else None
        if fault == "stall":
            self.server.released.wait()
        if fault in ("hang up", "stall"):
            return
        body = fault if isinstance(fault, bytes) else self.server.reply(query)
        self.send_response(fault if isinstance(fault, int) else 200)
        if fault == 429:
            self.send_header("Retry-After", "7")
        if fault != "cut off unannounced":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:-100] if str(fault).startswith("cut off") else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def atlas(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Atlas() as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.released.set()
        server.shutdown()
