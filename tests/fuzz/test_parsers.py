"""The short form of `make fuzz`, and the inputs that it has found."""

from random import Random

import pytest

from seed_agents.client.address import ServerAddress
from seed_agents.hypermedia.markdown import split_front_matter
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.pasted_json import parse_object
from tests.fuzz.mutations import mutated
from tests.fuzz.targets import KEY, TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_damaged_input_is_read_or_refused(name):
    target, dice = TARGETS[name], Random(name)
    for _ in range(target.quick_inputs):
        value = mutated(dice.choice(target.samples), dice)
        try:
            target.feed(value)
        except Exception as error:
            error.add_note(f"The input was {value!r:.2000}")
            raise


@pytest.mark.parametrize("rest", ["/:c\r\u2028?x", "?v=a%26l", "?v=a%23b", "#a%2541", "#a%20", "/:c%20d"])
def test_an_address_is_written_so_that_it_reads_back(rest):
    address = HmId.parse(f"hm://{KEY.account_id}{rest}")
    again = HmId.parse(str(address))
    assert (str(again), again.version, again.block) == (str(address), address.version, address.block)


def test_an_address_that_escaping_makes_too_long_is_refused():
    with pytest.raises(Malformed, match="at most"):
        ServerAddress.parse("https://site.test/" + "<" * 30_000)


# At this size, time that grows with the square would outlast the test's timeout.
def test_a_long_line_of_colons_is_not_front_matter():
    text = "---\n" + "a:" * 500_000
    assert split_front_matter(text) == ({}, text)


def test_a_long_run_of_fence_marks_is_not_json():
    with pytest.raises(Malformed, match="not closed"):
        parse_object('{"' + "~" * 1_000_000 + "{", "It")
