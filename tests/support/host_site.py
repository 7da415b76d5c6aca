"""Another site, with the embed's example page at every path and a strict Content-Security-Policy."""

from http.server import SimpleHTTPRequestHandler
from pathlib import Path

from tests.support.loopback import LoopbackServer

EXAMPLE = Path(__file__).parents[2] / "examples" / "embed"


class HostSite:
    """It is reached as localhost, which to a browser is a different site from the product's 127.0.0.1."""

    def __init__(self):
        self.product_url = self.agent_id = self.head = ""
        self.html = (EXAMPLE / "index.html").read_text(encoding="utf-8")
        site = self

        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self):
                if self.path.endswith(("/page.js", "/page.css")):
                    self.path = self.path[self.path.rindex("/") :]
                    return super().do_GET()
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.send_header("Content-Security-Policy", site._policy())
                self.end_headers()
                return self.wfile.write(site._page().encode())

            def log_message(self, *_):
                pass

        self._server = LoopbackServer(lambda *each: Handler(*each, directory=EXAMPLE))
        self.url = f"http://localhost:{self._server.server_port}"

    def _page(self):
        page = self.html.replace("http://127.0.0.1:3000", self.product_url).replace(
            "</head>", f"{self.head}</head>"
        )
        return page.replace('data-agent=""', f'data-agent="{self.agent_id}"')

    def _policy(self):
        ours = self.product_url
        return (
            f"default-src 'none'; script-src 'self' {ours}; frame-src 'self' {ours}; style-src 'self'; "
            f"img-src data: {ours}; require-trusted-types-for 'script'"
        )

    def close(self):
        self._server.close()
