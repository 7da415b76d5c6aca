"""What the stand-ins share: one bot in one channel, as the people there see it."""

import itertools
import threading
import time
from collections import deque
from dataclasses import dataclass, field

PATIENCE = 60
RETRY_AFTER = 1
numbers = itertools.count(1)


@dataclass
class Post:
    id: str
    text: str
    buttons: dict = field(default_factory=dict)
    """Each label, with its data."""
    pings: bool = False


class Bot:
    """A subclass gives `platform`, `limit`, `token`, `channel`, `owner`, `member`, and `routes`."""

    def __init__(self, platforms):
        self.platforms = platforms
        self.number = next(numbers)
        self.posts = []
        self.notes = []
        """What only the person who pressed a button was told."""
        self.faults = deque()
        """For each of the next sends: an HTTP status, "drop", or None to take it."""
        self.outage = False
        self.refused_sends = 0
        self.objections = []
        self.typing = self.connections = 0
        self._not_before = 0
        self._changed = threading.Condition()

    @property
    def credential(self):
        return {"platform": self.platform, "token": self.token}

    @property
    def texts(self):
        return [post.text for post in self.posts]

    def until(self, condition):
        with self._changed:
            found = self._changed.wait_for(condition, PATIENCE)
        assert found, (self.posts, self.notes, self.objections)
        return found

    def reads(self, text):
        return self.until(lambda: next((post for post in self.posts if text in post.text), None))

    def question(self):
        return self.until(lambda: next((post for post in self.posts if post.buttons), None))

    def say(self, text, user=None, channel=None, from_bot=False):
        """Returns the delivery, for `deliver` to repeat."""
        self.deliver(delivery := self.message(text, user or self.owner, channel or self.channel, from_bot))
        return delivery

    def press(self, post, data, user=None):
        """Returns what the person is told."""
        seen = len(self.notes)
        self.deliver(self.button_press(post, data, user or self.owner))
        return self.until(lambda: self.notes[seen:])[0]

    def changed(self):
        with self._changed:
            self._changed.notify_all()

    def fault_for(self, request, text):
        """The status to refuse a send with, if any."""
        if time.monotonic() < self._not_before:
            self.objections.append("A send came before the wait that a 429 asked for was over.")
        if not 0 < len(text.strip().encode("utf-16-le")) // 2 <= self.limit:
            self.objections.append(f"A text had {len(text)} characters.")
            return 400
        fault = "drop" if self.outage else self.faults.popleft() if self.faults else None
        if fault == 429:
            self._not_before = time.monotonic() + RETRY_AFTER
        if fault == "drop":
            request.transport.abort()
        self.refused_sends += bool(fault)
        self.changed()
        return 503 if fault == "drop" else fault

    def add_post(self, post):
        self.posts.append(post)
        self.changed()
        return post

    def edit_post(self, post_id, text, buttons):
        [post] = (post for post in self.posts if post.id == str(post_id))
        post.text, post.buttons = text, buttons
        self.changed()
        return post

    def note(self, text):
        self.notes.append(text)
        self.changed()

    def count(self, counter):
        setattr(self, counter, getattr(self, counter) + 1)
        self.changed()
