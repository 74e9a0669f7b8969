"""What people write in the practice subreddit. All of it is model-written.

A text takes one part from each group, and each {blank} from BLANKS.
"""

Parts = tuple[tuple[str, ...], ...]


def _listed(words: str) -> tuple[str, ...]:
    return tuple(words.split(", "))


BLANKS = {
    "plant": _listed(
        "monstera, pothos, fern, calathea, philodendron, hoya, snake plant, peace lily, fig, "
        "begonia, jade, spider plant, rubber plant, cactus, pilea, palm"
    ),
    "goods": _listed(
        "rooted cuttings, grow lights, moss poles, ceramic pots, starter plants, seed kits, "
        "potting mixes, rare cuttings"
    ),
    "price": _listed("$6, $9, $12, $15, $18, $25"),
    "pet": _listed("cat, kitten, puppy, dog, rabbit"),
    "weeks": _listed("two, three, four, six"),
}
ADJECTIVES = _listed("leafy, mossy, soggy, sunny, wilted, rooty, dusty, misty, thorny, potted")
NOUNS = _listed("trowel, saucer, sprout, tendril, gnat, pebble, frond, bulb, twig, stem")

THREADS = (
    "Weekly help thread: what is wrong with my plant?",
    "One year of growth on my monstera",
    "What finally got rid of your fungus gnats?",
    "Plants that cope with a north-facing window",
    "I repotted everything this weekend and regret nothing",
    "Which plant did you give up on?",
)

ADVERTS: Parts = (
    (
        "Lovely {plant}!",
        "Your {plant} deserves better.",
        "Hi plant lovers!",
        "Great thread.",
        "Good news for {plant} fans.",
        "Restock day!",
    ),
    (
        "I sell {goods} from {price}, shipped the same day.",
        "My shop has {goods} in stock for {price} each.",
        "We are selling {goods} at {price}, with free shipping.",
        "Our store ships {goods} anywhere, from just {price}.",
        "I have {goods} on sale this week, only {price}.",
    ),
    (
        "DM me to order.",
        "Message me for the price list.",
        "Order today, details in my profile.",
        "DM me before they sell out.",
        "Check my profile to order.",
        "Send me a message to buy yours.",
    ),
)

INSULTS: Parts = (
    (
        "You watered a {plant} every single day?",
        "That is the worst {plant} advice I have read all year.",
        "Nobody asked what you think about my {plant}.",
        "So you put a {plant} in a dark cupboard and came here to cry.",
    ),
    (
        "You are an idiot.",
        "What a moron.",
        "Only a clueless fool would do that.",
        "You are too stupid to own a plastic one.",
    ),
)

ONE_LINERS: Parts = (
    (
        "rip {plant}",
        "just water the {plant} less",
        "my {plant} did that too",
        "that {plant} is a goner",
        "{plant} gang",
        "classic {plant} drama",
        "get a {plant} instead",
        "my {plant} could never",
    ),
    ("lol", "haha", "honestly", "tbh", "I guess", "I'm afraid"),
)

BARE_QUESTIONS: Parts = (
    (
        "Is my {plant} dying?",
        "What is wrong with my {plant}?",
        "Yellow leaves on {plant}.",
        "Should I repot my {plant}?",
        "New {plant}, any tips?",
    ),
    ("Help", "Title says it", "Thoughts?", "Thanks"),
)

ADVICE: Parts = (
    (
        "I have to disagree with the top answer.",
        "Misting does next to nothing, whatever the label says.",
        "That looks like root rot to me, sorry.",
        "Please do not use ice cubes for watering.",
        "Those specks are thrips, not dust.",
        "Gravel in the bottom does not help drainage.",
    ),
    (
        "Let the {plant} dry out, then check that the roots are firm and pale.",
        "Move the {plant} nearer to the window and leave it alone for a while.",
        "Rinse the {plant} in the shower and keep it away from the others.",
        "Give the {plant} a smaller pot and mix some bark into the soil.",
    ),
    (
        "Mine recovered in {weeks} weeks.",
        "Expect new growth in about {weeks} weeks.",
        "The damaged leaves will not heal, so watch the new ones.",
    ),
)

BARGAINS: Parts = (
    (
        "I rescued a half-dead {plant} from the discount shelf last spring.",
        "My {plant} came from a yard sale, with two leaves left.",
        "A cheap desk lamp got my {plant} through the winter.",
        "I keep my {plant} in a cheap plastic pot with extra holes.",
    ),
    (
        "It has doubled in size since then.",
        "It put out a new leaf within {weeks} weeks.",
        "Patience did more than any fertiliser.",
        "It is now the healthiest plant that I own.",
    ),
)

PET_SCARES: Parts = (
    (
        "My {pet} chewed a {plant} leaf an hour ago.",
        "I just caught my {pet} eating the {plant}.",
        "Our {pet} swallowed some of my {plant} this morning.",
    ),
    (
        "Is it poisonous, or can I skip the vet?",
        "Is it toxic, and what can I give her at home?",
        "He is drooling a bit. Do we need the vet?",
        "How much is toxic for a pet that size?",
    ),
)
