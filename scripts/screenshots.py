"""Takes pictures of the tour's stops, in light, in dark and at 360 px: `make screenshots`."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.support.chromium import launch_for_tests
from tests.support.tour.guide import NARROW, OVERLAYS, PAGE_OPTIONS, Guide, Stop
from tests.support.tour.stops import STOPS
from tests.support.tour.world import open_world

README = "readme"
"""A name that stands for the README's picture."""
_BELOW_THE_FOLD = """() => {
    const page = document.querySelector(".sa-page-scroll");
    return page ? page.scrollHeight - page.clientHeight : 0;
}"""


@contextmanager
def touring() -> Iterator[Callable[..., Guide]]:
    """Gives a way to start a guide, from options for its page."""
    with ExitStack() as stack:
        world = stack.enter_context(open_world(Path(stack.enter_context(TemporaryDirectory())) / "data"))
        browser = launch_for_tests(stack.enter_context(sync_playwright()))
        yield lambda **options: Guide(
            world, browser.new_page(base_url=world.product.url, **PAGE_OPTIONS, **options)
        )


def take_readme_picture(guide: Guide, stop: Stop) -> None:
    guide.visit(stop)
    guide.look("light", {"width": 1280, "height": 830})
    guide.page.screenshot(path=Path(__file__).parents[1] / "docs/images/chat.png")


def take_pictures(guide: Guide, stop: Stop, folder: Path) -> None:
    guide.visit(stop)
    for name, look in {"light": ["light"], "dark": ["dark"], "360": ["light", NARROW]}.items():
        guide.look(*look)
        guide.page.screenshot(path=folder / f"{stop.name}-{name}.png")
    if (below := guide.page.evaluate(_BELOW_THE_FOLD)) and not guide.page.locator(OVERLAYS).count():
        guide.look("light", {**NARROW, "height": NARROW["height"] + below})
        guide.page.screenshot(path=folder / f"{stop.name}-whole.png")


def main() -> None:
    stops = {stop.name: stop for stop in STOPS}
    parser = ArgumentParser(description=__doc__, epilog=f"The names: {', '.join([README, *stops])}.")
    parser.add_argument(
        "names", nargs="*", help="the stops to visit (default: all, and the README's picture)"
    )
    parser.add_argument("--to", type=Path, default=Path("screenshots"), help="the folder to write to")
    options = parser.parse_args()
    names = set(options.names) or {README, *stops}
    if unknown := names - {README, *stops}:
        parser.error(f"No stop is named {', '.join(sorted(unknown))}. --help lists them.")
    with touring() as new_guide:
        if README in names:
            take_readme_picture(new_guide(device_scale_factor=2), stops["chat"])
        guide = new_guide()
        for stop in STOPS:
            if stop.name in names:
                take_pictures(guide, stop, options.to)


if __name__ == "__main__":
    main()
