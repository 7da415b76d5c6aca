"""A page of one message, for answers that come before the app has loaded."""

from html import escape

from starlette.responses import HTMLResponse

_STYLE = """
:root { color-scheme: light dark }
body { margin: 0; min-height: 100dvh; display: grid; place-items: center;
  background: light-dark(#fff, #111113); font: 15px/1.55 Inter, system-ui, sans-serif }
main { max-width: 400px; padding: 24px; overflow-wrap: anywhere }
h1 { margin: 0 0 8px; font-size: 22px; line-height: 1.3; letter-spacing: -.01em }
p { margin: 0 0 24px; color: light-dark(#60646c, #b0b4ba) }
a { display: inline-block; margin: 0 8px 8px 0; padding: 9px 16px; border-radius: 8px; font-weight: 500;
  text-decoration: none; color: inherit; background: #8882 }
a:first-of-type { color: #fff; background: #3e63dd }
"""


def notice(title: str, text: str, links: dict[str, str], status_code: int = 200) -> HTMLResponse:
    """`links` maps labels to addresses; the first is the main one."""
    anchors = "".join(f'<a href="{escape(href)}">{escape(label)}</a>' for label, href in links.items())
    return HTMLResponse(
        '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style>"
        f"<main><h1>{escape(title)}</h1><p>{escape(text)}</p>{anchors}</main></html>",
        status_code,
    )
