"""A program that turns HTML into markdown: `extract.py URL SECONDS`, with the page on standard input.

A large page takes seconds and hundreds of megabytes. A process can be stopped, and gives the memory back.
"""

import json
import signal
import sys

import trafilatura

LONGEST_TITLE = 300


def extract(html: str, url: str) -> tuple[str, str]:
    """The title, and the main content."""
    if (tree := trafilatura.load_html(html if "<html" in html.lower() else f"<html>{html}")) is None:
        return "", ""
    title = " ".join(tree.findtext(".//title", "").split())[:LONGEST_TITLE]
    tree.resolve_base_href(handle_failures="discard")
    tree.make_links_absolute(url, handle_failures="discard")
    markdown = trafilatura.extract(
        tree, url=url, output_format="markdown", include_links=True, favor_recall=True
    )
    return title, markdown or trafilatura.html2txt(tree)


if __name__ == "__main__":
    # Its own limit holds even if the server has died.
    signal.alarm(int(sys.argv[2]))
    json.dump(extract(sys.stdin.buffer.read().decode(), sys.argv[1]), sys.stdout)
