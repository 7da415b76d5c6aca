"""The verbs that every run has."""

from seed_agents.protocol.tools.contract import Tool, field, object_of

_TEXT = {"type": "string"}

READ = Tool(
    "read",
    "Read",
    "Look something up by its address:\n"
    "- `~/memory/<path>`: one of your files, or a folder's entries\n"
    "- `https://…`: a web page\n"
    "- `hm://…`: a Seed document or comment; add `/:directory`, `/:comments` or `/:profile` for those\n"
    "- `activity:`: what is new on Seed; `ipfs://<cid>`: a published file\n"
    "- `attachment:<id>`: a file attached to this chat\n"
    "- `thread:` lists your chats; `thread:<id>` is one of them\n"
    "- `~/tools/<name>`: how to use a tool; `~/triggers/`: your triggers\n"
    "- `~/self`: your settings; `run:<id>`: the state of a run\n"
    "If a result has `nextOffset`, pass it as `options.offset` to get more.",
    object_of(
        "address",
        address=field("string", "For example ~/memory/notes.md", maxLength=8192),
        format=field(
            "string", "json gives a thread's events or a document's blocks.", enum=["markdown", "json"]
        ),
        options=object_of(
            offset=field("integer", "Where to continue.", minimum=0, maximum=2**40),
            query=field("string", "Threads: only those that mention this.", maxLength=256),
            limit=field("integer", "Threads: how many.", minimum=1, maximum=200),
            fromSeq=field("integer", "Threads: the first event.", minimum=0),
            toSeq=field("integer", "Threads: the last event.", minimum=0),
            authors=field("array", "Activity: only by these accounts.", items=_TEXT, maxItems=32),
            eventTypes=field("array", "Activity: comment, doc-update, citation…", items=_TEXT, maxItems=16),
            resource=field("string", "Activity: only at this address, which may end in *.", maxLength=8192),
            pageSize=field("integer", "Activity: how many.", minimum=1, maximum=50),
            pageToken=field("string", "Activity: an earlier `nextPageToken`.", maxLength=4096),
            path=field("string", "IPFS: where in memory to save it.", maxLength=8192),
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
    "`~/tools/write/tools`; to act later, on a schedule or on an event, `~/tools/write/triggers`. Before you "
    "publish to `hm://…` or `ipfs://`, read `~/tools/write/documents`, `comments`, `profile` or `files`.",
    object_of(
        "address",
        address=field("string", "For example ~/memory/people/preferences.md", maxLength=8192),
        content=field("string", "The file's complete new text."),
        options=object_of(
            delete=field("boolean", "Remove the file or folder."),
            fromUrl=field("string", "Download this URL into the file.", maxLength=8192),
            fromAttachment=field("string", "Copy the attachment with this id into the file.", maxLength=256),
            action=field("string", "Seed: such as document, update or comment.", maxLength=64),
            name=field("string", "Seed: the title.", maxLength=1024),
            metadata=field("object", "Seed: attributes to set.", additionalProperties=True),
            version=field("string", "Seed: the version that an update is made to.", maxLength=4096),
            target=field("string", "Seed: what to comment on, if not the address.", maxLength=8192),
            replyTo=field("string", "Seed: the comment to answer.", maxLength=8192),
            toPath=field("string", "Seed: where to move it.", maxLength=8192),
            toUrl=field("string", "Seed: where to redirect to.", maxLength=8192),
            input=field("object", "Seed: a profile's fields.", additionalProperties=True),
            signer=object_of(publicKey=_TEXT, profileName=_TEXT),
            skipLinkCheck=field("boolean", "Seed: allow links to what does not exist yet."),
            fromPath=field("string", "IPFS: the memory file to publish.", maxLength=8192),
        ),
        dryRun=field("boolean", "Seed: check it, and publish nothing."),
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
