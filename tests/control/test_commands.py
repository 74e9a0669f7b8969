from datetime import timedelta

import pytest

from bot.control.commands import Command, parse

ADDRESS = "https://www.reddit.com/r/x/comments/abc/_/def/"


@pytest.mark.parametrize(
    ("body", "command"),
    [
        *(
            (body, Command("pause"))
            for body in (
                "pause",
                "Pause.",
                " PAUSE!! \r\n",
                "Pause…",
                "“Pause”",
                "`pause`",
                "**pause**",
                "!pause",
                "Please pause the bot now.",
                "pause\xa0",
                "ｐａｕｓｅ。",
                "Pause\nit is removing jokes",
                "> Reply `resume`\n\npause",
            )
        ),
        ("Status?", Command("status")),
        ("Resume\n\nSent from my phone", Command("resume")),
        ("Undo #K3F9.", Command("undo", ("#k3f9",))),
        ("undo \\#k3f9, #abcd and t1\\_x9y", Command("undo", ("#k3f9", "#abcd", "t1_x9y"))),
        (f"Explain [#k3f9]({ADDRESS})", Command("explain", (ADDRESS,))),
        (f"explain {ADDRESS}?context=3", Command("explain", (f"{ADDRESS}?context=3",))),
        ("undo the last 2 hours", Command("undo", span=timedelta(hours=2))),
        ("undo 120m", Command("undo", span=timedelta(hours=2))),
        ("undo #120m", Command("undo", ("#120m",))),
        ("undo that", Command("undo")),
    ],
)
def test_a_command_is_understood_as_a_phone_writes_it(body, command):
    assert parse(body) == command


@pytest.mark.parametrize(
    "body",
    [
        "",
        "pause for thought…",
        "Should we pause?",
        "pause?",
        "don't pause",
        "paused",
        "Undo #k3f9?",
        "undo #k3f9 if you think so",
        "Undo #k3f9\nwould be a mistake",
        "explain yourself",
        "Thanks all.\n\nresume",
        "> resume",
        "&gt; resume",
        "> She wrote:\nresume",
        "```\nresume\n```",
        "    resume",
        "~~resume~~",
        "undo " + "[" * 10_000,
    ],
)
def test_conversation_and_quotations_are_not_commands(body):
    assert parse(body) is None
