"""Decide which of the best facts are good enough to be shown unasked."""

from .ranking import Ranker, Scored


def helpful(ranker: Ranker, best: list[Scored]) -> list[Scored]:
    return [scored for scored in best if scored.score > 0.5]
