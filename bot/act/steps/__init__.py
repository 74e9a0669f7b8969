"""How each kind of write is checked, made, read back and confirmed."""

from bot.act.steps import modmail, removals, traces, verdicts
from bot.act.steps.step import Step
from bot.reddit.client import Reddit
from bot.store import Store
from bot.store.tables import WriteKind


def all_steps(store: Store, reddit: Reddit) -> dict[WriteKind, Step]:
    reasons = removals.TeamReasons(reddit)
    return {
        WriteKind.ACTION: verdicts.Act(store, reddit),
        WriteKind.VERIFY: verdicts.Verify(store, reddit),
        WriteKind.RESTORE: verdicts.Restore(store, reddit),
        WriteKind.CLEAR_REPORT: verdicts.ClearReport(store, reddit),
        WriteKind.UNDO: verdicts.Undo(store, reddit),
        WriteKind.REQUEUE: verdicts.Requeue(store, reddit),
        WriteKind.REASON: removals.Reason(store, reddit, reasons),
        WriteKind.NOTICE_COMMENT: removals.NoticeComment(store, reddit, reasons),
        WriteKind.NOTICE_MODMAIL: removals.NoticeModmail(store, reddit, reasons),
        WriteKind.RETRACT: removals.Retract(store, reddit),
        WriteKind.REPORT: traces.Report(store, reddit),
        WriteKind.NOTE: traces.Note(store, reddit),
        WriteKind.COMMENT: traces.Comment(store, reddit),
        WriteKind.HIDE_COMMENT: traces.HideComment(store, reddit),
        WriteKind.DELETE_COMMENT: traces.DeleteComment(store, reddit),
        WriteKind.DELETE_NOTE: traces.DeleteNote(store, reddit),
        WriteKind.MODMAIL: modmail.Modmail(store, reddit),
    }
