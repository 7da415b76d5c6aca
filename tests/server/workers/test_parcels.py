from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.server.workers.parcels import Parcel, Unpacker, pack


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.text(), st.integers(0, 4000)), max_size=4))
def test_parcels_come_out_as_they_went_in(texts):
    unpacker = Unpacker()
    for number, (text, times) in enumerate(texts):
        parcel = Parcel("7", number, [["notice", {"text": text * times}]])
        pieces = pack(parcel)
        assert len(set(pieces)) == len(pieces)
        assert all(len(piece.encode()) < 8000 and "\0" not in piece for piece in pieces)
        assert list(map(unpacker.take, pieces)) == [*[None] * (len(pieces) - 1), parcel]
