"""The calibration in force for each model."""

from sqlmodel import Session, col, select

from bot.audit.stability import DEFAULT_CALIBRATION, Calibration
from bot.store.tables import ModelCalibration


def calibration_of(session: Session, model: str) -> Calibration:
    query = select(ModelCalibration.calibration).where(ModelCalibration.model == model)
    latest = session.exec(query.order_by(col(ModelCalibration.id).desc())).first()
    return Calibration.model_validate(latest) if latest else DEFAULT_CALIBRATION
