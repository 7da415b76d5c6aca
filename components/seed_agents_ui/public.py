"""What other apps import from the package. A submodule with one of these names would replace it."""

from seed_agents_ui.composing import Completions, Outgoing, Receipt, composer
from seed_agents_ui.conversation import Found, Growth, TranscriptPatch, transcript
from seed_agents_ui.forms import Choice
from seed_agents_ui.json_form import schema_form
from seed_agents_ui.memory import (
    MemoryFile,
    MemoryFiles,
    MemoryIndex,
    MemoryItem,
    MemoryOutcome,
    MemoryTree,
    MemoryView,
    memory_browser,
)
from seed_agents_ui.parts import Item, Part, each
from seed_agents_ui.providers import (
    ProviderForm,
    ProviderKind,
    ProviderServer,
    ProviderSignIn,
    ProviderView,
    providers_dialog,
)
from seed_agents_ui.rich_text import markdown
from seed_agents_ui.rows import AttachedFile, Origin, Row, transcript_row
from seed_agents_ui.runs import (
    ActivityLine,
    CallField,
    ContextUse,
    Drawer,
    RunLine,
    RunView,
    Script,
    ScriptCall,
    Timeline,
    TimelineRow,
    TimeShare,
    Wait,
    run_card,
)
from seed_agents_ui.tool_use import ToolUse, tool_row
from seed_agents_ui.trigger_card import TriggerView
from seed_agents_ui.triggers import FormProblem, SchedulePreview, TriggerDraft, TriggerOffer, trigger_form
from seed_agents_ui.uploading import Attachments, MemoryUploads, UploadRefused

__all__ = [
    "ActivityLine",
    "AttachedFile",
    "Attachments",
    "CallField",
    "Choice",
    "Completions",
    "ContextUse",
    "Drawer",
    "FormProblem",
    "Found",
    "Growth",
    "Item",
    "MemoryFile",
    "MemoryFiles",
    "MemoryIndex",
    "MemoryItem",
    "MemoryOutcome",
    "MemoryTree",
    "MemoryUploads",
    "MemoryView",
    "Origin",
    "Outgoing",
    "Part",
    "ProviderForm",
    "ProviderKind",
    "ProviderServer",
    "ProviderSignIn",
    "ProviderView",
    "Receipt",
    "Row",
    "RunLine",
    "RunView",
    "SchedulePreview",
    "Script",
    "ScriptCall",
    "TimeShare",
    "Timeline",
    "TimelineRow",
    "ToolUse",
    "TranscriptPatch",
    "TriggerDraft",
    "TriggerOffer",
    "TriggerView",
    "UploadRefused",
    "Wait",
    "composer",
    "each",
    "markdown",
    "memory_browser",
    "providers_dialog",
    "run_card",
    "schema_form",
    "tool_row",
    "transcript",
    "transcript_row",
    "trigger_form",
]
