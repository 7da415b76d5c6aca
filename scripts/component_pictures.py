"""Take the pictures of docs/components.md from the gallery: `python -m scripts.component_pictures`."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.support.chromium import launch
from tests.support.example_app import ROOT, ExampleApp

# What to press first, if anything.
PRESSES = {
    "transcript": "",
    "composer": "",
    "tool_row": "last frost, Lisbon",
    "run_card": "Timeline",
    "trigger_form": "",
    "memory_browser": "harvests",
    "providers_dialog": "Manage providers",
    "markdown": "",
    "schema_form": "",
}
# Where it is not the page's first.
SPECIMENS = {"composer": "Busy"}


def take_pictures(page: Page, url: str) -> None:
    for component, press in PRESSES.items():
        # The socket opens once React has taken over from the prerendered page.
        with page.expect_websocket():
            page.goto(f"{url}/{component.replace('_', '-')}", wait_until="commit")
        page.wait_for_load_state("networkidle")
        page.wait_for_timeout(500)
        within = page.get_by_role("region", name=SPECIMENS[component]) if component in SPECIMENS else page
        specimen = within.locator("[data-specimen]").first
        if press:
            specimen.get_by_text(press).click()
            page.mouse.move(0, 0)
            page.wait_for_timeout(500)
        shown = page.get_by_role("dialog") if component.endswith("dialog") else specimen
        picture = Image.open(BytesIO(shown.screenshot(animations="disabled"))).convert("RGB")
        few_colours = picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        few_colours.save(ROOT / "docs" / "images" / f"{component}.png", optimize=True)


if __name__ == "__main__":
    with (
        TemporaryDirectory() as folder,
        ExampleApp(Path(folder), "gallery") as app,
        sync_playwright() as tool,
    ):
        browser = launch(tool)
        take_pictures(browser.new_page(viewport={"width": 1000, "height": 1200}), app.url)
