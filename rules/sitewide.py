"""Reddit's site-wide rules, in our own words. They go into every prompt, so they are short."""

from rules.rulebook import Rule

_RULES = {
    "No harassment": "Do not bully, intimidate or hound a person, or urge others to.",
    "No hate": "Do not attack or demean people for their identity or vulnerability, such as race, "
    "religion, gender, sexuality or disability.",
    "No threats or violence": "Do not threaten, incite or glorify harm to people or animals, or "
    "encourage self-harm.",
    "No spam or manipulation": "No mass or repeated promotion, scams, vote manipulation, brigading "
    "or ban evasion.",
    "No private information": "Do not reveal or seek anyone's private details, or share intimate "
    "media without consent.",
    "No sexual or abusive content involving minors": "Never sexualise, abuse or prey on a minor.",
    "No impersonation": "Do not pose as another person or organisation to deceive.",
    "Label adult content": "Sexually explicit or graphic content must be marked NSFW.",
    "Nothing illegal": "No illegal content, and no trade in prohibited goods or services, such as "
    "drugs, weapons or stolen goods.",
    "Do not break Reddit": "No malware, and nothing that interferes with normal use of the site.",
}

SITEWIDE_RULES = tuple(
    Rule(id=f"P{number}", title=title, sidebar=text, source="Reddit's site-wide rules")
    for number, (title, text) in enumerate(_RULES.items(), 1)
)
