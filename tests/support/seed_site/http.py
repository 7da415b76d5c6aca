"""The stand-in's HTTP side."""

import json
from contextlib import suppress
from datetime import datetime
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from seed_agents.protocol import cbor
from tests.support.seed_site import api, queries, views
from tests.support.seed_site.store import Rejected

MAX_REQUEST_BYTES = 4 << 20
_PLAIN = {
    "QueryDocuments": queries.query_documents,
    "ListDocumentAttributeNames": queries.attribute_names,
    "ListDocumentAttributeValues": queries.attribute_values,
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, url = self.server.site, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        given = {name: _parsed(value) for name, value in parse_qsl(url.query)}
        site.requests.append((self.command, url.path, given))
        if not site.is_on:
            self.close_connection = True
            return
        try:
            with site.lock:
                status, headers, content = self._answer(site, unquote(url.path), given, body)
        except Exception as error:
            site.objections.append(f"{url.path}: {error!r}")
            status, headers, content = _json({"error": str(error)}, 500)
        site.before_reply(url.path)
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, value)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_OPTIONS = do_GET

    def log_message(self, *_):
        pass

    def _answer(self, site, path, given, body):
        key = path.removeprefix("/api/")
        if self.command == "OPTIONS":
            return 200, _page_headers(site, path), b""
        if self.command == "POST":
            if self.headers["Content-Type"] != "application/cbor" or len(body) > MAX_REQUEST_BYTES:
                raise Rejected("the body must be CBOR of at most 4 MiB")
            request = cbor.decode(body)
            if key in _PLAIN:
                return _json(_PLAIN[key](site.store, request))
            if key == "PublishBlobs":
                blobs = [(each["cid"], each["data"]) for each in request["blobs"]]
                site.store.add(blobs)
                site.batches.append([cid for cid, _ in blobs])
                return _json({"json": {"cids": site.batches[-1]}})
        elif key in api.KEYS:
            return _json(_superjson(api.KEYS[key](site, given)))
        elif path == "/hm/api/config":
            return _json({"registeredAccountUid": site.registered, "hostname": site.url, "isGateway": True})
        elif path.startswith(("/ipfs/", "/hm/api/file/", "/hm/api/image/")):
            return _file(site, path.rpartition("/")[2])
        elif key == path:
            return 200, {"Content-Type": "text/html"}, b"<title>Seed</title><p>A page of a Seed site.</p>"
        return _json({"error": f"Unknown API key: {key}"}, 404)


def _parsed(value):
    with suppress(ValueError):
        return json.loads(value)
    return value


def _json(value, status=200):
    return status, {"Content-Type": "application/json"}, json.dumps(value).encode()


def _superjson(value):
    dates = {}

    def plain(item, path):
        if isinstance(item, datetime):
            dates[".".join(path)] = ["Date"]
            return item.isoformat()
        if isinstance(item, dict):
            return {name: plain(inner, [*path, name]) for name, inner in item.items()}
        return (
            [plain(each, [*path, str(i)]) for i, each in enumerate(item)] if isinstance(item, list) else item
        )

    return {"json": plain(value, [])} | ({"meta": {"values": dates}} if dates else {})


def _file(site, cid):
    """As a gateway does, it withholds a file that nothing public links to."""
    linked = any(cid.encode() in site.store.data[each] for each in site.store.signed)
    if cid not in site.store.data or not linked:
        return 404, {"Content-Type": "text/plain"}, b"not found"
    content = site.store.file(cid)
    kind = "image/png" if content.startswith(b"\x89PNG") else "application/octet-stream"
    return 200, {"Content-Type": kind}, content


def _page_headers(site, path):
    address = views.address_of(
        path.removeprefix("/hm/") if path.startswith("/hm/") else f"{site.registered}{path}"
    )
    if address not in site.store.refs:
        return {}
    found = views.document(site.store, *address) or {"version": "", "metadata": {}}
    return {
        "X-Hypermedia-Id": quote(views.unpacked(*address)["id"], safe=""),
        "X-Hypermedia-Version": found["version"],
        "X-Hypermedia-Title": quote(found["metadata"].get("name") or "", safe=""),
        "X-Hypermedia-Type": "Document",
    }
