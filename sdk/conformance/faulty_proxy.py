"""Stands between an executor and a real node, records their calls, and spoils them to order."""

import contextlib
import threading
from dataclasses import dataclass

from support import DROP, Reply, wait_until
from support.http import NO_ANSWER, Server
from support.tls import TlsServer

LONGEST_WAIT_MS = 200  # so that a fault or an injection need not wait for a parked poll


@dataclass
class Call:
    name: str  # poll, report or declare
    message: dict
    body: bytes  # the message, as it was sent
    status: int | None = None  # the node's, if the call reached it
    reply: dict | None = None
    answered: bool = False  # The executor was sent the node's 200.


def no_fault(call):
    return None


def ack(offer):
    return {"id": offer["id"], "offer": offer["offer"]}


class FaultyProxy:
    """`before` sees each Call on its way to the node, and `after` each that got a 200.

    They may edit the call's message or reply. If one returns a Reply, DROP or HANG, the executor
    gets that instead.
    """

    def __init__(self, node, certificate=None):
        self.node = node
        self.before = self.after = no_fault
        self.calls = []
        self._lock = threading.Lock()
        self._news = self._carrier = None
        self._server = TlsServer(certificate, self._answer) if certificate else Server(self._answer)
        self.url = self._server.url

    def close(self):
        self._server.close()

    def mend(self):
        self.before = self.after = no_fault

    def _answer(self, request):
        call = Call(request.path.rpartition("/")[2], request.json, request.body)
        self.calls.append(call)
        if fault := self.before(call):
            return fault
        message = dict(call.message)
        if message.get("wait_ms", 0) > LONGEST_WAIT_MS:
            message["wait_ms"] = LONGEST_WAIT_MS
        with contextlib.suppress(*NO_ANSWER):
            token = {"Authorization": request.headers["Authorization"]}
            response = self.node.request("POST", request.path, message, token)
            call.status, call.reply = response.status, response.json
        if call.status != 200:
            return Reply(call.reply, call.status) if call.status else DROP
        if fault := self.after(call):
            return fault
        with self._lock:
            if call.name == "poll" and self._news and call is self.named("poll")[-1]:
                for kind, items in self._news.items():
                    call.reply[kind] = call.reply.get(kind, []) + items
                self._news, self._carrier = None, call
        call.answered = True
        return call.reply

    def named(self, name):
        return [call for call in list(self.calls) if call.name == name]

    @property
    def polls(self):
        return [call.message for call in self.named("poll")]

    def said(self, name, key):
        """The entries of one list, from every call of that name that the node took."""
        taken = (call for call in self.named(name) if call.status == 200)
        return [entry for call in taken for entry in call.message.get(key, [])]

    def wait_offer(self, job):
        """The first offer of the job that the executor was sent."""

        def find():
            replies = (call.reply for call in self.named("poll") if call.answered)
            return [run for reply in replies for run in reply.get("runs", []) if run["job"] == job]

        return wait_until(find, f"an offer of {job}")[0]

    def withhold_offers(self, when=lambda offer: True):
        """Returns a list, which gets the offers in place of the executor."""
        withheld = []

        def after(call):
            offers = call.reply.pop("runs", [])
            withheld.extend(filter(when, offers))
            call.reply["runs"] = [offer for offer in offers if offer not in withheld]

        self.after = after
        return withheld

    def offer(self, offer):
        """Adds the offer to a reply, and returns the answer: "accepted" or "refused"."""
        with self._lock:
            self._news, self._carrier = {"runs": [offer]}, None
        carrier = wait_until(lambda: self._carrier, "a poll").message

        def answer():
            later = [poll for poll in self.polls if poll["sequence"] > carrier["sequence"]]
            keys = "accepted", "refused"
            return [key for poll in later for key in keys if ack(offer) in poll.get(key, [])]

        return wait_until(answer, f"an answer to {offer}")[0]

    def wait_polls(self, count):
        """Waits for that many more polls: time enough for what should not happen."""
        wanted = len(self.polls) + count
        wait_until(lambda: len(self.polls) >= wanted, f"{count} more poll(s)")


def once(condition, fault):
    """A `before` or `after` that spoils the first call for which the condition holds."""

    def spoil(call):
        if spoil.spoiled or not condition(call):
            return None
        spoil.spoiled.append(call)
        return fault

    spoil.spoiled = []
    return spoil
