import pytest

from seed_agents.state.wording import duration, file_size


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (duration(999.4), "999 ms"),
        (duration(999.6), "1.0 s"),
        (duration(59_940), "59.9 s"),
        (duration(59_960), "1 min 0 s"),
        (duration(119_600), "2 min 0 s"),
        (file_size(999), "999 bytes"),
        (file_size(999_949), "999.9 kB"),
        (file_size(999_999), "1.0 MB"),
        (file_size(999_999_999), "1.0 GB"),
    ],
)
def test_rounding_carries_into_the_next_unit(shown, expected):
    assert shown == expected
