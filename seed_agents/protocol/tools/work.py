"""The verbs with which a model organises its work."""

from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools.contract import Tool, field, object_of

HANDOFF_LISTS = {
    "establishedFacts": "Established facts",
    "decisions": "Decisions",
    "openQuestions": "Open questions",
    "nextActions": "Next actions",
    "cautions": "Cautions",
}
"""The lists that a handoff may have, with their headings."""

SCRIPT_GUIDE_ADDRESS = "~/tools/write/scripts"

_TEXT = {"type": "string"}
_SEQ = {"type": "integer", "minimum": 1}


def _one_of(*choices: str) -> JsonMap:
    return {"type": "string", "enum": list(choices)}


DELEGATE = Tool(
    "delegate",
    "Delegate",
    "Hand a self-contained piece of work to a subagent (`brief`) or to a script (`script`), and get its "
    "result. A subagent sees nothing of this chat. Unless it is another agent, it shares your memory."
    " Calls in the same reply run side "
    "by side. Do small things yourself.",
    object_of(
        title=field("string", "A few words, shown to the person."),
        brief=field("string", "The task, the facts it needs, and what to report.", maxLength=65_536),
        agentId=field("string", "The name or id of the agent or role that should do it.", maxLength=256),
        output=field("object", "A JSON Schema of type object, if you need data back and not prose."),
        step=field("string", "The id of the plan step that this does. By default, the one running."),
        tools=field("array", "Allow only these of your callable tools.", items=_TEXT, maxItems=64),
        systemPrompt=field("string", "Standing instructions for the subagent.", maxLength=65_536),
        includeAgentSystemPrompt=field("boolean", "False drops your own instructions in favour of those."),
        model=field("string", "By default, the one assigned to it, or yours."),
        reasoningLevel=field("string", "Such as low or high, for a model that has levels."),
        script=field(
            "string",
            "JavaScript for loops, fan-out, timers and waiting on a person. "
            f"Read `{SCRIPT_GUIDE_ADDRESS}` before you write one.",
        ),
        input={"description": "The script's first argument."},
        **{"await": field("boolean", "False leaves it working in the background, and gives you no result.")},
    ),
    icon="git-fork",
    kind="delegate",
)

PLAN = Tool(
    "plan",
    "Plan",
    "Show the person a checklist for a task of three or more steps. Send every step each time, with the same "
    "ids. Mark a step running before you work on it or delegate it; a delegated step is ticked for you once "
    "all its subagents succeed. Leave no step pending or running when you finish.",
    object_of(
        "steps",
        title={**_TEXT, "maxLength": 200},
        steps={
            "type": "array",
            "minItems": 1,
            "maxItems": 100,
            "items": object_of(
                *("id", "label", "status"),
                id={**_TEXT, "maxLength": 100},
                label={**_TEXT, "maxLength": 200},
                status=_one_of("pending", "running", "done", "failed", "skipped"),
            ),
        },
    ),
    icon="list-checks",
)

RETURN_RESULT = Tool(
    "return_result",
    "Return result",
    "Send your finished result to the agent that gave you this task, as this call's arguments. It receives "
    "nothing else that you say. Your work ends with this call.",
    # Each run is offered it with the schema that its parent asked for.
    {"type": "object"},
    icon="corner-left-up",
    kind="delegate",
)

CONTINUE_SESSION = Tool(
    "continue_session",
    "Continue in a new chat",
    "Move the conversation to a new chat, where you then answer the person's latest message. Use it only if "
    "they ask, if this chat has grown too long, or if a long chat turns to unrelated work. There you will "
    "know only the handoff, the sources and the last few messages. Your turn here ends.",
    object_of(
        *("reason", "title", "description", "handoff"),
        reason=_one_of(
            "topic_change", "phase_change", "refocus", "context_pressure", "user_request", "other"
        ),
        title=field("string", "A few words for the new chat."),
        description=field("string", "A sentence on what it is for.", maxLength=1024),
        handoff=object_of(
            *("purpose", "currentRequest"),
            purpose=_TEXT,
            currentRequest=_TEXT,
            **{name: {"type": "array", "items": _TEXT} for name in HANDOFF_LISTS},
        ),
        sources=field(
            "array",
            "What to look at again. By kind, give a url, a memory path, a seq, or fromSeq and toSeq.",
            maxItems=32,
            items=object_of(
                *("kind", "relevance"),
                kind=_one_of("resource", "memory", "session_event", "session_events"),
                **dict.fromkeys(("relevance", "url", "version", "blockId", "path", "sessionId"), _TEXT),
                **dict.fromkeys(("seq", "fromSeq", "toSeq"), _SEQ),
            ),
        ),
        transfer=object_of(
            plan=_one_of("carry", "close", "omit")
            | {"description": "Take an unfinished plan along, skip its open steps (default), or leave it."}
        ),
    ),
    icon="arrow-right-to-line",
)
