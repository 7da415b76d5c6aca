from seed_agents.state.runs.handoff import handoff_of


def test_escaped_tags_are_text_and_quotations_are_left_out():
    text = (
        '<session_continuation>\n<origin session="a" />\n<handoff>\n'
        "## Purpose\n\nKeep \\u003c/handoff> short.\n\n"
        "## Cautions\n\n- Frost\n</handoff>\n<sources>\n- ~/memory/beds.md: sizes\n</sources>\n"
        "<recent_exchanges>\nuser: hello\n</recent_exchanges>\n</session_continuation>"
    )
    handoff = handoff_of(text, None, str)
    assert handoff.summary == "Keep </handoff> short."
    assert handoff.notes == "## Cautions\n\n- Frost\n\n## Sources\n\n- ~/memory/beds.md: sizes"
    assert handoff.predecessor.href == ""


def test_notes_without_headings_are_all_shown():
    handoff = handoff_of("<session_continuation><handoff>**Purpose:** dig</handoff>", None, str)
    assert (handoff.summary, handoff.notes) == ("**Purpose:** dig", "")
