# /// script
# requires-python = "==3.10.*"
# dependencies = ["huggingface-hub==1.4.0"]
#
# [tool.uv]
# exclude-newer = "2026-02-05"
#
# [tool.triage]
# title = "A resumed download is corrupt when the server ignores the Range header"
# axes = { huggingface-hub = ">=0.26,<1.16" }
# ///
import http.server
import io
import threading

from huggingface_hub.file_download import http_get

CONTENT = b"0123456789"


class WholeFile(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(CONTENT)


server = http.server.HTTPServer(("127.0.0.1", 0), WholeFile)
threading.Thread(target=server.serve_forever, daemon=True).start()
partial = io.BytesIO()
partial.write(CONTENT[:4])
http_get(f"http://127.0.0.1:{server.server_port}/weights.bin", partial, resume_size=4)
assert partial.getvalue() == CONTENT, f"the file holds {partial.getvalue()}"
