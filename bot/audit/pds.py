"""The three figures of the stability signal. Pure."""

import math
from collections.abc import Mapping

from bot.audit.prompt import CITATION, INVERSE, LEVEL
from bot.judgement import Pds


def read_pds(probabilities: Mapping[str, Mapping[str, float]], level: int) -> Pds | None:
    """From a reply's label probabilities (see bot.model.logprobs). None unless all are known."""
    confidence = probabilities.get(LEVEL, {}).get(str(level))
    if not confidence or CITATION not in probabilities or INVERSE not in probabilities:
        return None
    entropy = -sum(share * math.log2(share) for share in probabilities[CITATION].values() if share)
    return Pds(
        level_log_confidence=min(0.0, math.log(confidence)),
        citation_entropy=max(0.0, entropy),
        # The sigmoid of log(yes / no) is the renormalised share of "yes".
        inverse_probability=min(1.0, probabilities[INVERSE].get("yes", 0.0)),
    )
