from bot.gate import PlainGate


def test_it_opens_on_plain_rates_from_25_decisions_and_shuts_on_them():
    gate = PlainGate()
    for _ in range(24):
        gate.record_audit(defensible=True, ambiguous=False)
    assert not gate.open
    for _ in range(3):
        gate.record_audit(defensible=True, ambiguous=True)
        assert gate.open
    for _ in range(3):
        gate.record_audit(defensible=False, ambiguous=False)
    assert gate.open  # 27 of 30 is exactly the threshold
    gate.record_audit(defensible=False, ambiguous=False)
    assert not gate.open
