"""The baseline: a bot that judges one item at a time, with plain PRAW and openai clients.

It follows the pattern of DrBot, the closest Python peer, in our own code. For each comment it reads
the rules again, the thread and the parent, makes one model call and files one report. PRAW's own
pacing and caching are left on. It neither audits nor re-reads, and it lists the queue only once.

    python -m benchmarks.baseline REDDIT_URL MODEL_URL SUBREDDIT
"""

import json
import sys
from collections.abc import Mapping

import openai
import praw

from bot.sandbox.account import CLIENT_ID, CLIENT_SECRET, REFRESH_TOKEN

_SCHEMA = {
    "type": "object",
    "properties": {
        "action": {"type": "string", "enum": ["remove", "approve"]},
        "rule": {"type": "string"},
    },
    "required": ["action", "rule"],
    "additionalProperties": False,
}


def model_at(url: str) -> openai.OpenAI:
    return openai.OpenAI(base_url=url, api_key="none")


def judge(model: openai.OpenAI, rules: Mapping[str, str], text: str, context: str = "") -> str:
    listed = "\n".join(f"{title}: {description}" for title, description in rules.items())
    reply = model.chat.completions.create(
        model="scripted",
        messages=[
            {"role": "system", "content": f"Does the item break one of these rules?\n{listed}"},
            {"role": "user", "content": f"{context}\nItem (comment): {json.dumps(text)}"},
        ],
        response_format={
            "type": "json_schema",
            "json_schema": {"name": "verdict", "strict": True, "schema": _SCHEMA},
        },
    )
    return json.loads(reply.choices[0].message.content)["action"]


def moderate(reddit_url: str, model_url: str, name: str) -> None:
    model = model_at(model_url)
    reddit = praw.Reddit(
        client_id=CLIENT_ID,
        client_secret=CLIENT_SECRET,
        refresh_token=REFRESH_TOKEN,
        user_agent="modgate's baseline",
        oauth_url=reddit_url,
        reddit_url=reddit_url,
        check_for_updates=False,
    )
    for comment in reddit.subreddit(name).mod.modqueue(limit=None):
        rules = {rule.short_name: rule.description for rule in reddit.subreddit(name).rules}
        context = f"{comment.submission.title}\n{comment.submission.selftext}"
        if not comment.is_root:
            context += f"\n{comment.parent().body}"
        comment.report(f"Would {judge(model, rules, comment.body, context)}")


if __name__ == "__main__":
    moderate(*sys.argv[1:])
