"""Built-in tools that need a grant. A model reaches one through `call`, and directly once it has used it."""

from seed_agents.protocol.tools.contract import Tool, field, object_of

WEB_SEARCH = Tool(
    "web_search",
    "Search the web",
    "Search the web. Each result has a title, a URL and a snippet; `read` the URL for the whole page.",
    object_of(
        "query",
        query=field("string", "What to look for.", minLength=1, maxLength=1000),
        count=field("integer", "How many results.", minimum=1, maximum=25, default=10),
        category=field("string", "Where to look.", enum=["general", "news"], default="general"),
        timeRange=field("string", "Only results this recent.", enum=["day", "week", "month", "year"]),
        language=field("string", "A code such as de or pt-BR.", pattern="^[A-Za-z]{2,3}([-_][A-Za-z]{2})?$"),
    ),
    icon="globe",
    kind="search",
    summary="Search the web.",
    grant="web_search",
)

EXECUTE = Tool(
    "execute",
    "Run code",
    "Run a program in a sandbox and get what it prints. Your memory is its working folder, `/workspace`.",
    object_of(
        "runtime",
        "code",
        "description",
        description=field("string", "A few words on what it does.", minLength=3, maxLength=120),
        runtime=field("string", "The language.", enum=["python", "ts", "shell"]),
        code=field("string", "The whole program."),
        timeout_secs=field("integer", "How long it may run.", minimum=1, maximum=300, default=60),
    ),
    icon="square-terminal",
    kind="execute",
    summary="Run code in a sandbox.",
    grant="execute",
)
