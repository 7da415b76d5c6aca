"""Bytes from the web as text. It runs in a worker process, so it imports nothing of ours."""


def as_text(body: bytes, content_type: str, url: str, is_html: bool) -> tuple[str | None, str]:
    """The title, and the text. Of HTML that is its main content, as markdown."""
    from w3lib.encoding import html_to_unicode

    _, text = html_to_unicode(content_type, body)
    if not is_html:
        return None, text
    import trafilatura

    if (tree := trafilatura.load_html(f"<html>{text}" if "<html" not in text.lower() else text)) is None:
        return None, ""
    title = " ".join(tree.findtext(".//title", "").split())[:300]
    tree.make_links_absolute(url, handle_failures="discard")
    markdown = trafilatura.extract(
        tree, url=url, output_format="markdown", include_links=True, favor_recall=True
    )
    return title or None, markdown or trafilatura.html2txt(tree)
