"""One module for each vendor's wire format. Each has the same names:

- `ROOT`: what a base URL ends with; `CHAT` and `MODELS`: the paths served
- `key_of(request)`, `model_of(request)`
- `error_body(error)`, `wrong_key(key)`, `model_page(names, request)`
- `objection(body)`: why the vendor would refuse this history, if it would
- `events(reply, request)`: the stream, as server-sent events with gates among them
"""

import json
from uuid import uuid4

PAGE_SIZE = 2


def event(data, *, named=False):
    name = f"event: {data['type']}\n" if named else ""
    return f"{name}data: {json.dumps(data, ensure_ascii=False)}\n\n"


def new_id(prefix):
    return f"{prefix}{uuid4().hex[:20]}"


def arguments_text(call):
    return call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)


def signature_of(reasoning):
    """Stands for a vendor's signature: it fits only the reasoning it was made for."""
    return f"signed:{reasoning.encode().hex()}"
