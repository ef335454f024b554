"""The sessions that were logged out: a denylist in the state, which every replica reads.

A session is known by the time at which it began. Ending one makes no commit.
"""

from scenebase.store import state
from scenebase.store.engines.base import Engine, Transaction

# Every request reads the state, so the list is short. Its first entry ends all earlier ones too.
_MOST_LISTED = 100


def has_ended(engine: Engine, group: str, began: int) -> bool:
    ended = state.current(engine).ended_sessions.get(group, [0])
    return began <= ended[0] or began in ended


def end(engine: Engine, group: str, began: int) -> None:
    """Each group has its own list, so that no reader can log a writer out."""

    def add(_: Transaction, now: state.State) -> None:
        ended = now.ended_sessions.get(group, [0])
        now.ended_sessions[group] = sorted({*ended, began})[-_MOST_LISTED:]

    state.update(engine, add)
