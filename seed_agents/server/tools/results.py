"""A tool's result as a model reads it."""

from seed_agents.protocol.model import JsonMap, json_text
from seed_agents.server.tools.paging import PAGE_CHARACTERS

LONGEST_RESULT = PAGE_CHARACTERS + 4000
"""Room for a page and the fields around it."""


def result_text(result: JsonMap) -> str:
    if "error" in result:
        return f"Error: {result['error']}"
    if not isinstance(output := result.get("output"), dict):
        return json_text({"result": output})
    # Short fields first, so that a cut never costs an exit code or a summary.
    fields = sorted((json_text({name: value})[1:-1] for name, value in output.items()), key=len)
    return f"{{{','.join(fields)}}}"


def shown_result(record: JsonMap) -> str:
    """Takes the result's whole record, so as to say where the rest of a long one is."""
    text = result_text(record["event"])
    if len(text) <= LONGEST_RESULT:
        return text
    options = {"fromSeq": record["seq"], "toSeq": record["seq"], "offset": PAGE_CHARACTERS}
    rest = json_text({"address": f"thread:{record['sessionId']}", "options": options})
    left_out = len(text) - PAGE_CHARACTERS
    return f"{text[:PAGE_CHARACTERS]}\n[{left_out:,} more characters. For the next part, read {rest}]"
