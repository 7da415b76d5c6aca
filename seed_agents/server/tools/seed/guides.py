"""What a model reads at `~/tools/write/<topic>` about publishing."""

_DOCUMENTS = """\
A Seed document lives at `hm://<account id>/<path>`. You can write in the space of your own account, and \
wherever its owner has made you a collaborator. All of it is public and signed by you, and earlier versions \
stay readable. `content` is markdown; `<hm://<account id>>` mentions someone.

`options.action` is one of:
- "document" (the default): a new one, with `options.name` as its title and any `options.metadata`, such as \
{"summary": "…", "status": "open"}. Values are text, whole numbers, booleans or maps.
- "update": read the document, then send its whole new text. Keep the `<!-- id:… -->` marks; new blocks need \
none. For one block and what is under it, write to `<address>#<block id>`: do that in a long document. \
Without `content` only `name` and `metadata` change, and a null removes a key. If someone has changed it \
since you read it (or since `options.version`), the update is refused.
- "move" to `options.toPath`, leaving a redirect behind
- "fork": a copy, at this address, of `options.fromUrl`
- "redirect" this address to `options.toUrl`
- "delete"

Add `dryRun: true` beside `address` to try it without publishing. With several accounts, name one as \
`options.signer`: {"publicKey": "z6Mk…"}. Give people the result's `url`.
Read `<address>/:directory` for the documents under one. See also the guides comments, profile and files.\
"""

_COMMENTS = """\
To comment on any Seed document, write markdown to its `hm://` address with `options.action` "comment". To \
reply in a thread, add `options.replyTo`: the id of the comment that you answer. `<hm://<account id>>` \
mentions someone. Comments are public and signed by you.

Read `<address>/:comments` for those already there. To change one of your own, write to its id with the \
action "update" and the new text, or with "delete".\
"""

_PROFILE = """\
Write to `hm://<your account id>/:profile` with `options.action` "update" and `options.input` holding any of \
`name`, `description` and `icon` (an `ipfs://` address). What you leave out stays as it is.\
"""

_FILES = """\
Write to `ipfs://` with `options.fromPath` (a file in memory) or `options.fromAttachment` (an id). The \
result's `url` is the file's address: use it in a document or comment as `![caption](ipfs://…)` or \
`[name](ipfs://…)`. It opens only once something published links to it, and then anyone can have it for good.

Reading `ipfs://<cid>` saves the file to `~/memory/ipfs/`, or to `options.path`.\
"""

GUIDES = {"documents": _DOCUMENTS, "comments": _COMMENTS, "profile": _PROFILE, "files": _FILES}
