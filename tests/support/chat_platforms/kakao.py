"""A KakaoTalk chatbot: it calls the skill, waits 5 s, and offers a callback that works once."""

from uuid import uuid4

import httpx2
from aiohttp import web

from tests.support.chat_platforms.bot import RETRY_AFTER, Bot, Post, numbers


class KakaoBot(Bot):
    platform, limit = "kakao", 1000
    channel, other_channel, owner, member = "5a548e36aea1a43fa851ecd9", "0" * 24, "owner-key", "member-key"

    def __init__(self, platforms):
        super().__init__(platforms)
        self.token = f"kakao-skill-secret-{self.number}"
        self.skill_url = None
        self.offers_callbacks = True
        self.quick_replies = {}
        self._open_callbacks = set()

    @staticmethod
    def routes(platforms):
        async def callback(request):
            bot = platforms.bots[request.match_info["token"]]
            return bot._called_back(request, request.match_info["task"], await request.json())

        return [web.post("/kakao/callback/{token}/{task}", callback)]

    def message(self, text, user, channel, from_bot):
        asked = {"utterance": text, "user": {"id": user, "type": "botUserKey"}, "timezone": "Asia/Seoul"}
        return str(uuid4()), {"bot": {"id": channel, "name": "Bot"}, "userRequest": asked}

    def press(self, post, data, user=None):
        """A quick reply is a message like any other, so its answer is a post."""
        seen = len(self.posts)
        self.say(data, user)
        return self.until(lambda: self.posts[seen:])[0].text

    def call_skill(self, delivery, secret):
        (request_id, payload), task = delivery, str(uuid4())
        if self.offers_callbacks:
            self._open_callbacks.add(task)
            url = f"{self.platforms.url}/kakao/callback/{self.token}/{task}"
            payload = payload | {"userRequest": {"callbackUrl": url} | payload["userRequest"]}
        headers = {"X-Skill-Secret": secret, "X-Request-Id": request_id}
        return httpx2.post(
            self.skill_url, json=payload, headers=headers, timeout=30, trust_env=False, verify=False
        )

    def deliver(self, delivery):
        response = self.call_skill(delivery, self.token)
        if not response.is_success:
            return
        if response.json().get("useCallback"):
            self.count("typing")
        else:
            self._show(response.json())

    def _called_back(self, request, task, body):
        if task not in self._open_callbacks:
            self.objections.append("A callback was used twice.")
            return web.json_response({"taskId": task, "status": "FAIL"}, status=400)
        if status := self.fault_for(request, body["template"]["outputs"][0]["simpleText"]["text"]):
            headers = {"Retry-After": str(RETRY_AFTER)}
            return web.json_response({"taskId": task, "status": "ERROR"}, status=status, headers=headers)
        self._open_callbacks.remove(task)
        self._show(body)
        return web.json_response({"taskId": task, "status": "SUCCESS"})

    def _show(self, body):
        texts = [output["simpleText"]["text"] for output in body["template"]["outputs"]]
        replies = {each["label"]: each["messageText"] for each in body["template"].get("quickReplies", [])}
        fits = (
            1 <= len(texts) <= 3
            and max(map(len, texts)) <= self.limit
            and all(len(it) <= 14 for it in replies)
        )
        if body["version"] != "2.0" or not fits:
            self.objections.append("A response broke the format's limits.")
        self.quick_replies = replies
        posts = [Post(str(next(numbers)), text) for text in texts]
        posts[-1].buttons = replies if "Approve" in replies else {}
        self.posts += posts
        self.changed()
