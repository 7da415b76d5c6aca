"""`~/tools/`: the list of callables, each one's contract, and guides to writing."""

from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import TOOLS
from seed_agents.server.scripts import guide as scripts
from seed_agents.server.store.rows import present
from seed_agents.server.text import count
from seed_agents.server.tools import authoring, catalog
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.tools.paging import page_of_items
from seed_agents.server.tools.seed import guides as seed
from seed_agents.server.triggers import guide as triggers

GUIDE_FOLDER = "write/"
GUIDES = {
    "memory": (
        "Write to `~/memory/<path>` with exactly one of:\n"
        "- `content`: the file's whole text\n"
        "- `options.fromUrl`: a public URL to download, of any type\n"
        "- `options.fromAttachment`: the id of a file attached to this chat\n"
        "- `options.delete`: true, to remove a file, or a folder with all it holds\n"
        "A download or attachment written to a path that ends in `/` keeps its own name in that folder."
    ),
    "scripts": scripts.GUIDE,
    "tools": authoring.GUIDE,
    "triggers": triggers.GUIDE,
    **seed.GUIDES,
}


def tool_name(rest: str) -> str:
    return rest.strip("/").removesuffix(".md")


async def read(context: ToolContext, rest: str, arguments: JsonMap) -> JsonMap:
    if not (name := tool_name(rest)):
        return await _list(context, arguments["options"].get("offset", 0))
    if name.startswith(GUIDE_FOLDER):
        return _guide(name.removeprefix(GUIDE_FOLDER))
    if name in TOOLS and TOOLS[name].grant is None:
        return {"summary": f"The contract of {name}.", "contract": TOOLS[name].contract()}
    binding = await catalog.find(context, name)
    return present(
        summary=f"The contract of {name}.",
        contract=binding.tool.contract(),
        unavailable=catalog.obstacle(context, binding),
        **await authoring.source_of(context, name, arguments["options"].get("offset", 0)),
    )


async def write(context: ToolContext, rest: str, arguments: JsonMap) -> JsonMap:
    return await authoring.write(context, tool_name(rest), arguments)


async def _list(context: ToolContext, offset: int) -> JsonMap:
    tools = [
        present(name=name, summary=binding.tool.summary, unavailable=catalog.obstacle(context, binding))
        for name, binding in (await catalog.callables(context)).items()
    ]
    usable = sum("unavailable" not in tool for tool in tools)
    return {
        "summary": f"{count(usable, 'tool')} can be run with call.",
        "guides": _guide_addresses(),
        **page_of_items("tools", tools, offset),
    }


def _guide(topic: str) -> JsonMap:
    if topic not in GUIDES:
        raise ToolError(f"The guides are: {', '.join(_guide_addresses())}.")
    return {"summary": f"A guide to writing {topic}.", "markdown": GUIDES[topic]}


def _guide_addresses() -> list[str]:
    return [f"~/tools/{GUIDE_FOLDER}{topic}" for topic in GUIDES]
