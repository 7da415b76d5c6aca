"""The three POST queries over documents' attributes, in protobuf's JSON."""

import operator

from tests.support.seed_site import views

_OPERATORS = {
    "EQUAL": operator.eq,
    "NOT_EQUAL": operator.ne,
    "LESS_THAN": operator.lt,
    "LESS_THAN_OR_EQUAL": operator.le,
    "GREATER_THAN": operator.gt,
    "GREATER_THAN_OR_EQUAL": operator.ge,
}
_KINDS = {str: "STRING", int: "INT", bool: "BOOL"}


def paged(items, name, request, default=30):
    start, size = int(request.get("pageToken") or 0), request.get("pageSize") or default
    more = len(items) > start + size
    return {name: items[start : start + size], "nextPageToken": str(start + size) if more else ""}


def leaves(metadata, prefix=""):
    for name, value in metadata.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, value


def matches(node, document):
    [(kind, test)] = node.items()
    value = dict(leaves(document["metadata"])).get(test.get("key"))
    match kind:
        case "and" | "or":
            return (all if kind == "and" else any)(matches(each, document) for each in test["filters"])
        case "not":
            return not matches(test["filter"], document)
        case "exists" | "missing":
            return (value is None) == (kind == "missing")
        case "spaceMatch":
            return document["account"] == test["space"]
        case "pathMatch" | "urlMatch":
            own = document["path"] if kind == "pathMatch" else f"hm://{document['account']}{document['path']}"
            wanted = (test.get("url") or test["path"]).rstrip("/")
            return own == wanted or (test.get("prefix", False) and own.startswith(wanted + "/"))
        case "stringMatch":
            text, wanted = value.lower() if isinstance(value, str) else None, test["value"].lower()
            return text is not None and (text.startswith(wanted) if test.get("prefix") else wanted in text)
        case "comparison":
            [(field, wanted)] = test["value"].items()
            wanted = {"stringValue": str, "intValue": int, "boolValue": bool}[field](wanted)
            return type(value) is type(wanted) and _OPERATORS[test["operator"]](value, wanted)
    raise ValueError(f"unknown filter {kind}")


def query_documents(store, request):
    found = [
        each for each in views.documents(store) if "filter" not in request or matches(request["filter"], each)
    ]
    for order in reversed(request.get("sort", [])):

        def rank(document, key=order["key"]):
            value = dict(leaves(document["metadata"])).get(key)
            return type(value).__name__, value or 0 if not isinstance(value, str) else value

        found.sort(key=rank, reverse=order.get("descending", False))
    return paged([{k: v for k, v in each.items() if k != "content"} for each in found], "documents", request)


def _attributes(store, request):
    for document in views.documents(store):
        if request.get("account") in (None, "", document["account"]):
            yield from leaves(document["metadata"])


def attribute_names(store, request):
    parent = "".join(f"{step}." for step in request.get("parentPath", []))
    kinds = {}
    for key, value in _attributes(store, request):
        if key.startswith(parent + request.get("prefix", "")):
            rest = key.removeprefix(parent)
            name = rest if request.get("recursive") else rest.partition(".")[0]
            kinds.setdefault(name, set()).add(_KINDS[type(value)] if name == rest else "OBJECT")
    names = [
        {"name": name, "kinds": [{"kind": f"DOCUMENT_ATTRIBUTE_KIND_{kind}"} for kind in sorted(kinds[name])]}
        for name in sorted(kinds)
    ]
    return paged(names, "names", request)


def attribute_values(store, request):
    kind = request["kind"].removeprefix("DOCUMENT_ATTRIBUTE_KIND_")
    found = {
        value
        for key, value in _attributes(store, request)
        if (key, _KINDS[type(value)]) == (".".join(request["path"]), kind)
        and str(value).startswith(request.get("prefix", ""))
    }
    values = [
        {"value": {f"{kind.lower()}Value": str(each) if kind == "INT" else each}} for each in sorted(found)
    ]
    return paged(values, "values", request)
