"""What is checked at each stop."""

from pathlib import Path

from tests.support.sdk import ROOT
from tests.support.tour.guide import NARROW

_AXE = ROOT / "node_modules/axe-core/axe.min.js"
# A theme changes only colours.
_RULES_OF_COLOUR = ["color-contrast", "link-in-text-block"]
# A narrow screen hides labels and makes things scroll. It changes nothing else that axe looks at.
_RULES_OF_WIDTH = ["button-name", "link-name", "scrollable-region-focusable"]
_ALSO_FAILING = ("landmark-one-main", "page-has-heading-one", "region", "skip-link")


def _equip(page):
    assert _AXE.exists(), "This test needs axe-core. Run `npm install` first."
    for frame in page.frames:
        if not frame.evaluate("'audit' in globalThis"):
            frame.evaluate(f"() => {{ {_AXE.read_text()}\n{Path(__file__).with_suffix('.js').read_text()} }}")


def _findings(page, look, rules=None):
    return [
        f"{look}: {each['impact']} {each['rule']}: {' '.join(each['text'].split())}"
        for each in page.evaluate("(rules) => audit.findings(rules)", rules)
        if each["impact"] in ("serious", "critical") or each["rule"] in _ALSO_FAILING
    ]


def faults_in(page):
    """As it is now, in the light theme with reduced motion."""
    _equip(page)
    return _findings(page, "light") + [f"moves: {each}" for each in page.evaluate("audit.moving()")]


def faults_at(guide):
    """Of the stop that `guide` has reached."""
    page = guide.page
    faults = faults_in(page)
    guide.look("dark")
    faults += _findings(page, "dark", _RULES_OF_COLOUR)
    guide.look("dark", NARROW)
    faults += _findings(page, "360 px", _RULES_OF_WIDTH)
    return faults + [f"360 px: overflows: {each}" for each in page.evaluate("audit.overflowing()")]
