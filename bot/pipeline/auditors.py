"""The auditor that the settings ask for."""

from bot.audit.auditor import Auditor
from bot.audit.model_auditor import ModelAuditor
from bot.audit.precedent_auditor import PrecedentAuditor
from bot.model.ledger import Ledger
from bot.settings import ModelSettings


def auditor_for(settings: ModelSettings, ledger: Ledger) -> Auditor:
    if not settings.name:
        return PrecedentAuditor()
    from bot.model.client import ModelClient  # slow to import

    return ModelAuditor(ModelClient(settings, ledger))
