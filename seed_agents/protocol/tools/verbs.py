"""The verbs that every run has."""

from seed_agents.protocol.tools.contract import Tool, field, object_of

READ = Tool(
    "read",
    "Read",
    "Look something up by its address:\n"
    "- `~/memory/<path>`: one of your files, or a folder's entries\n"
    "- `https://…`: a web page\n"
    "- `attachment:<id>`: a file attached to this chat\n"
    "- `thread:` lists your chats; `thread:<id>` is one of them\n"
    "- `~/tools/<name>`: how to use a tool; `~/triggers/`: your triggers\n"
    "- `~/self`: your settings; `run:<id>`: the state of a run\n"
    "If a result has `nextOffset`, pass it as `options.offset` to get more.",
    object_of(
        "address",
        address=field("string", "For example ~/memory/notes.md", maxLength=8192),
        format=field("string", "For a thread: json gives the raw events.", enum=["markdown", "json"]),
        options=object_of(
            offset=field("integer", "Where to continue.", minimum=0, maximum=2**40),
            query=field("string", "Threads: only those that mention this.", maxLength=256),
            limit=field("integer", "Threads: how many.", minimum=1, maximum=200),
            fromSeq=field("integer", "Threads: the first event.", minimum=0),
            toSeq=field("integer", "Threads: the last event.", minimum=0),
        ),
    ),
    icon="book-open",
    kind="read",
)

WRITE = Tool(
    "write",
    "Write",
    "Save a file at `~/memory/<path>`, creating folders as needed. It replaces the whole file, so read that "
    "first if you mean to add to it. Give `content` or one of the options. To make yourself a tool, read "
    "`~/tools/write/tools`; to act later, on a schedule or on an event, `~/tools/write/triggers`.",
    object_of(
        "address",
        address=field("string", "For example ~/memory/people/preferences.md", maxLength=8192),
        content=field("string", "The file's complete new text."),
        options=object_of(
            delete=field("boolean", "Remove the file or folder."),
            fromUrl=field("string", "Download this URL into the file.", maxLength=8192),
            fromAttachment=field("string", "Copy the attachment with this id into the file.", maxLength=256),
        ),
    ),
    icon="pencil-line",
    kind="write",
)

CALL = Tool(
    "call",
    "Call",
    "Run another tool by name. If `input` is wrong, nothing runs and you get the tool's contract.",
    object_of(
        "tool",
        tool=field("string", "The tool's name.", maxLength=128),
        input=field("object", "The tool's arguments.", additionalProperties=True),
        description=field("string", "A few words on why, shown to the user."),
    ),
)

STATUS = Tool(
    "status",
    "Status",
    "Change how this chat appears in lists. Chats are named automatically, so use this only when the subject "
    "has changed, or to say how a long task stands.",
    object_of(
        title=field("string", "A few words."),
        description=field("string", "A sentence or two on where things stand.", maxLength=1024),
    ),
    icon="tag",
)
