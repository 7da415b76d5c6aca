"""What the docs point at exists: pages, headings, files, variables, commands and options."""

import re
from urllib.parse import unquote, urlsplit

from typer.main import get_command

from seed_agents.cli.commands import app
from seed_agents.server.settings import ServerSettings
from seed_agents.settings import WebSettings
from tests.support.manual import BLOCKS, PAGES, ROOT, spans_of

MAIN = get_command(app)
COMMANDS = {"": MAIN, **MAIN.commands}
CODE_SPANS = [span.content for path in PAGES for span in spans_of(path) if span.type == "code_inline"]
CODE = CODE_SPANS + [line for block in BLOCKS if block.language == "sh" for line in block.code.splitlines()]


def anchors_of(path):
    """As GitHub makes them."""
    tokens = PAGES[path]
    titles = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links_of(path):
    html = "".join(token.content for token in PAGES[path] if token.type == "html_block")
    linked = [span.attrs.get("href") or span.attrs.get("src") for span in spans_of(path)]
    return [urlsplit(link) for link in [*linked, *re.findall(r'src="(.+?)"', html)] if link]


def resolves(path, link):
    target = (path.parent / unquote(link.path)).resolve() if link.path else path
    return unquote(link.fragment) in anchors_of(target) if link.fragment else target.exists()


def options_of(command):
    return {"--help", *(name for parameter in command.params for name in parameter.opts)}


def test_every_link_and_anchor_resolves():
    links = [(path, link) for path in PAGES for link in links_of(path) if not link.scheme]
    assert [(path.name, link.geturl()) for path, link in links if not resolves(path, link)] == []


def test_the_readme_leads_to_every_page():
    readme = ROOT / "README.md"
    assert set(PAGES) - {ROOT / link.path for link in links_of(readme)} <= {readme}


def test_every_variable_is_read():
    fields = (WebSettings.model_fields | ServerSettings.model_fields).items()
    read = {field.validation_alias or f"SEED_AGENTS_{name.upper()}" for name, field in fields}
    for parameter in (each for command in COMMANDS.values() for each in command.params):
        read.update([parameter.envvar] if isinstance(parameter.envvar, str) else parameter.envvar or ())
    named = set(re.findall(r"\bSEED_AGENTS?_[A-Z_]*[A-Z]\b", "\n".join(CODE)))
    assert named - read == {"SEED_AGENTS_CACHE_DIR"}  # The build reads it, before any settings.


def test_every_command_and_option_exists():
    used = re.findall(
        r"(?<![\w/-])(?:\.venv/bin/)?seed-agents(?: ([a-z][a-z-]*))?( [^#\n]*|$)", "\n".join(CODE), re.M
    )
    assert {name for name, _ in used} == set(COMMANDS)
    wrong = [
        (name, option)
        for name, rest in used
        for option in re.findall(r"--[a-z-]+", rest)
        if option not in options_of(COMMANDS[name])
    ]
    assert wrong == []


def test_the_tables_of_options_name_real_ones():
    pages = "".join((ROOT / f"docs/{page}.md").read_text() for page in ("running", "commands"))
    named = set(re.findall(r"`(--[a-z-]+)", "".join(re.findall(r"^\| `--.*", pages, re.M))))
    assert "--admit" in named
    assert named.difference(*map(options_of, COMMANDS.values())) == set()


def test_every_make_target_exists():
    targets = set(re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.M))
    assert set(re.findall(r"^make ([a-z-]+)", "\n".join(CODE), re.M)) - targets == set()
