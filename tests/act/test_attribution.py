"""An entry in the log confirms only the write that made it."""

from bot.sandbox import Fault
from bot.store.tables import Outcome


def test_clearing_our_report_is_not_taken_for_an_approval_that_had_failed(world):
    world.open_gate(approvals=True, mode="enforce", allow_approvals=True).step()
    item = world.advice()
    world.site.faults.fail(Fault.ERROR_BEFORE, "POST", "/api/approve", times=4)
    world.site.faults.before("POST", "/api/report", lambda _: world.site.approve(item))
    for _ in range(10):
        world.step(minutes=2)

    assert [write.kind for write in world.site.public_writes()] == ["approve"]
    assert len(world.events("restored")) == 1
    assert world.decisions(item)[0].outcome is not Outcome.ACTED
    assert world.events("approved") == []
