from .messages import News, Tether


class Lease:
    """How long runs may go on, by the replies so far. It reads no clock."""

    def __init__(self) -> None:
        self.length = 0.0  # 0 until a node has answered
        self.until = float("-inf")  # for Tether.ANY_NODE
        self.store_until = float("-inf")  # for Tether.STORE
        self.is_node_cut_off = False  # from the store, by its last reply

    def renew(self, sent: float, news: News) -> None:
        self.length = news.lease
        self.until = sent + news.lease * 2 / 3
        # A node that knows of no later poll in the store does not undo what another has said.
        self.store_until = min(max(self.store_until, self.until - news.unshared), self.until)
        self.is_node_cut_off = news.unshared > news.lease / 3

    def admits(self, tether: Tether, now: float) -> bool:
        """Whether a run may start now. Even an untethered one needs a lease for that."""
        return now < (self.store_until if tether is Tether.STORE else self.until)
