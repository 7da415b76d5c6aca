"""The callables that look things up on the Seed network."""

from seed_agents.protocol.tools.contract import Tool, field, object_of

_PAGING = {
    "pageSize": field("integer", "How many results.", minimum=1, maximum=100, default=20),
    "pageToken": field("string", "The `nextPageToken` of an earlier result.", maxLength=4096),
}

SEARCH = Tool(
    "search",
    "Search Seed",
    "Find documents on the Seed network. Each result has an address that `read` takes.",
    object_of(
        "query",
        query=field("string", "What to look for.", minLength=1, maxLength=1000),
        accountUid=field("string", "Only in this account's space.", maxLength=2048),
        includeBody=field("boolean", "Look in texts and comments, not only in titles.", default=True),
        contextSize=field("integer", "Characters around a match.", minimum=0, maximum=512, default=48),
        searchType=field("string", "How to match.", enum=["keyword", "semantic", "hybrid"], default="hybrid"),
        **_PAGING,
    ),
    icon="search",
    kind="search",
    summary="Find documents on the Seed network.",
    grant="search",
)

QUERY = Tool(
    "query",
    "Query Seed",
    "List the Seed documents whose metadata fits `q`. Its conditions:\n"
    '- `status=done`, `status!="in review"`, `priority>=2`, `draft=false` (quote a number that is text)\n'
    "- `name:plan` contains, `name^Q3` starts with, `has:due`, `missing:owner.name`\n"
    "- `in:<account id or hm:// address>`, `path:/notes/*`\n"
    "Join them with AND, OR, NOT and brackets. `attributes` tells you which keys are in use.",
    object_of(
        q=field("string", "For example: status=open AND priority>=2", maxLength=4096),
        filter=field("object", "A filter in the site's own form. Prefer q.", additionalProperties=True),
        sort=field(
            "array",
            "The order of the results.",
            items=object_of(
                "key", key=field("string", "A key."), descending=field("boolean", "Largest first.")
            ),
            maxItems=8,
        ),
        **_PAGING,
    ),
    icon="list-filter",
    kind="search",
    summary="List Seed documents by their metadata.",
    grant="query",
)

ATTRIBUTES = Tool(
    "attributes",
    "Seed attributes",
    "List the metadata keys that Seed documents use or, given a `key`, the values that it has.",
    object_of(
        key=field("string", "For example status, or owner.name.", maxLength=512),
        kind=field("string", "Values: only of this type.", enum=["string", "int", "bool"]),
        parent=field("string", "Keys: only those inside this one.", maxLength=512),
        recursive=field("boolean", "Keys: nested ones too."),
        account=field("string", "Only in this account's space.", maxLength=2048),
        prefix=field("string", "Only those that start with this.", maxLength=512),
        **_PAGING,
    ),
    icon="tags",
    kind="search",
    summary="List the metadata keys and values of Seed documents.",
    grant="attributes",
)
