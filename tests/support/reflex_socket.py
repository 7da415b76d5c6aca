"""A Reflex tab's socket, without the browser's rules on `Origin` and `Cookie`."""

import json
import re

from websockets.sync.client import connect

_HYDRATED = re.compile(r'"is_hydrated\w*": ?true')


def load_page(url, path, *, token, origin=None, cookie=""):
    """All that the backend says while it loads the page at `path` into the tab `token`."""
    address = f"{url.replace('http', 'ws', 1)}/_event/?EIO=4&transport=websocket&token={token}"
    where = {"pathname": path, "asPath": path, "query": {}}
    event = {"name": "reflex___state____state.hydrate_and_load", "payload": {}, "router_data": where}
    with connect(address, origin=origin or url, additional_headers={"Cookie": cookie}, proxy=None) as socket:
        socket.recv(15)
        socket.send(f"40/_event,{json.dumps({'event': event})}")
        heard = ""
        while not _HYDRATED.search(heard):
            heard += socket.recv(15)
    return heard
