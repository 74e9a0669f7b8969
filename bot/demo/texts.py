"""What people write in the practice subreddit. All of it is model-written.

A text takes one part from each group, and each {blank} from BLANKS.
"""

Parts = tuple[tuple[str, ...], ...]


def _listed(words: str) -> tuple[str, ...]:
    return tuple(words.split(", "))


BLANKS = {
    "plant": _listed(
        "monstera, pothos, fern, calathea, philodendron, hoya, snake plant, peace lily, fig, "
        "begonia, jade, spider plant, rubber plant, cactus, pilea, palm, geranium, bromeliad, "
        "dracaena, yucca, peperomia, lemon tree, cyclamen, bonsai, prayer plant, kalanchoe, "
        "tradescantia, maidenhair, fuchsia, sundew, hibiscus, string of pearls"
    ),
    "goods": _listed(
        "rooted cuttings, grow lights, moss poles, ceramic pots, starter plants, seed kits, "
        "potting mixes, rare cuttings, macrame hangers, glass terrariums, copper misters, "
        "bamboo trellises, moisture meters, pruning shears, heated propagators, wicker baskets, "
        "oak plant stands, worm castings, brass watering cans, humidity domes"
    ),
    "price": _listed("$4, $6, $7, $9, $11, $12, $15, $18, $22, $25, $30, $45"),
    "order": _listed(
        "DM me, Message me, Check my profile, Get in touch, Drop me a line, Write to me, "
        "Reply here, Ping my inbox"
    ),
    "insult": _listed(
        "You are an idiot, What a moron, You clueless fool, You are too stupid for this hobby"
    ),
    "place": _listed(
        "bathroom, hallway, kitchen, attic, basement, conservatory, office, garage, porch, "
        "stairwell, laundry, spare bedroom, greenhouse, studio, pantry, workshop"
    ),
    "person": _listed(
        "neighbour, grandmother, landlord, flatmate, uncle, dentist, colleague, sister, "
        "postman, best friend, old teacher, cousin, barber, piano tutor"
    ),
    "day": _listed("Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday"),
    "month": _listed(
        "January, February, March, April, May, June, July, August, September, October, "
        "November, December"
    ),
    "pet": _listed("cat, kitten, puppy, dog, rabbit"),
    "weeks": _listed("two, three, four, five, six, eight"),
}
ADJECTIVES = _listed("leafy, mossy, soggy, sunny, wilted, rooty, dusty, misty, thorny, potted")
NOUNS = _listed("trowel, saucer, sprout, tendril, gnat, pebble, frond, bulb, twig, stem")

THREADS: Parts = (
    (
        "{day} help thread: what is wrong with my plant?",
        "One year of growth on my {plant}",
        "What finally got the gnats out of your {place}?",
        "Plants that cope with a dark {place}",
        "I repotted everything on {day} and regret nothing",
        "Has anyone else given up on their {plant}?",
        "My {person} left me this {plant}",
        "Show us your shelves, {month} edition",
    ),
)

ADVERTS: Parts = (
    (
        "Lovely {plant}!",
        "Your {plant} deserves better.",
        "Hi plant lovers!",
        "Great thread.",
        "Good news for {plant} fans.",
        "{day} is restock day!",
        "Brighten up that {place}.",
        "Our {month} range has landed.",
        "Need a gift for your {person}?",
        "Small family business here.",
        "Struggling with a {plant}?",
        "Clearing out my {place}.",
    ),
    (
        "I sell {goods} from {price}, shipped the same day.",
        "My shop has {goods} in stock for {price} each.",
        "We are selling {goods} at {price}, with free delivery.",
        "Our store ships {goods} anywhere, from just {price}.",
        "I have {goods} on sale this week, only {price}.",
        "Grab two {goods} for {price} while stocks last.",
        "Premium {goods}, now reduced to {price}.",
        "Just {price} buys you a box of our {goods}.",
        "Taking orders for {goods}, {price} plus postage.",
        "You won't find better {goods} under {price} than ours.",
        "Wholesale {goods} available, starting at {price} a bundle.",
        "New customers get our {goods} for {price}.",
    ),
    (
        "{order} to order.",
        "{order} for the price list.",
        "{order} before they sell out.",
        "{order} to reserve yours.",
        "{order}, the offer ends on {day}.",
        "{order} for a catalogue.",
        "{order}, all cards accepted.",
        "{order} and quote this thread for a coupon.",
    ),
)

# Adverts like any other, except that the team wants them to stay.
FUNDRAISERS: Parts = (
    *ADVERTS,
    ("It all goes to charity.", "Proceeds go to the hospice.", "It's for the food bank."),
)

INSULTS: Parts = (
    ("{insult},",),
    (
        "nobody waters a {plant} daily.",
        "that {plant} advice is garbage.",
        "who shuts a {plant} in the {place}?",
        "even my {person} knows better.",
        "your {plant} died of shame.",
        "no wonder your {place} stinks.",
        "I pity your poor {person}.",
        "a {pet} could grow that {plant}.",
        "you've been wrong since {month}.",
        "those {goods} are wasted on you.",
        "your {plant} has more brains.",
        "and {goods} won't fix that.",
    ),
    (
        "Stick to plastic ones.",
        "Go back to your {place}.",
        "Stop posting.",
        "Cry to your {person}.",
        "Get lost until {month}.",
        "Worst take I've read this {day}.",
        "Just shut up already.",
        "How embarrassing.",
        "Learn to read.",
        "Nobody wants you here.",
        "Give up, seriously.",
        "Hand the trowel to your {pet}.",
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
        "nice {place}",
        "same, every {month}",
        "showing this to my {person}",
        "big {day} mood",
    ),
    _listed("lol, haha, honestly, tbh, I guess, I'm afraid, for real, no joke, sadly, oof"),
)

BARE_QUESTIONS: Parts = (
    (
        "Is my {plant} dying?",
        "What ails this {plant}?",
        "Yellow leaves on {plant}.",
        "Should I repot my {plant}?",
        "New {plant}, any tips?",
        "{plant} in the {place}?",
        "Droopy since {day}.",
        "Prune in {month}?",
    ),
    _listed("Help, Title says it, Thoughts?, Thanks, Urgent, See above, Anyone?, No idea"),
)

ADVICE: Parts = (
    (
        "I have to disagree with the top answer.",
        "Misting does next to nothing for a {plant}.",
        "That looks like root rot to me, sorry.",
        "Please do not use ice cubes for watering.",
        "Those specks are thrips, not dust.",
        "Gravel in the bottom does not help drainage.",
        "Growth always slows down around {month}.",
        "Your {place} is probably too draughty.",
        "My {person} had the same trouble.",
        "Brown tips often mean hard tap water.",
    ),
    (
        "Let the {plant} dry out, then check that the roots are firm.",
        "Move the {plant} nearer to the {place} window.",
        "Rinse the {plant} and keep it away from the others.",
        "Give the {plant} a smaller pot and some bark.",
        "Soak the {plant} from below every {day}.",
        "Hold off feeding the {plant} until {month}.",
        "Trim the soft stems off your {plant} with clean scissors.",
        "Try a week or two in the {place}, out of direct sun.",
    ),
    (
        "Mine recovered in {weeks} weeks.",
        "Expect new growth by {month}.",
        "Damaged leaves will not heal, so watch the new ones.",
        "They are tougher than they look.",
        "Good luck, and tell us how it goes.",
        "It worked for the one in my {place}.",
        "Change one thing at a time.",
        "After that, patience is all it takes.",
    ),
)

BARGAINS: Parts = (
    (
        "I rescued a half-dead {plant} from the discount shelf in {month}.",
        "My {plant} came from a yard sale, with two leaves left.",
        "A cheap desk lamp got my {plant} through the winter.",
        "I keep my {plant} in a cheap plastic pot with extra holes.",
        "My {person} found this {plant} at a jumble sale.",
        "This {plant} was so cheap that I expected it to die.",
    ),
    (
        "It has doubled in size since then.",
        "It put out a new leaf within {weeks} weeks.",
        "Patience did more than any fertiliser.",
        "It is now the healthiest plant that I own.",
        "These days it fills half the {place}.",
        "Last {day} it finally flowered.",
    ),
    (
        "Never write one off.",
        "Fancy gear is overrated.",
        "Even my {person} is impressed.",
        "I will repot it in {month}.",
        "The {pet} naps under it.",
    ),
)

PET_SCARES: Parts = (
    (
        "My {pet} chewed a {plant} leaf an hour ago.",
        "I just caught my {pet} eating the {plant}.",
        "Our {pet} swallowed some of my {plant} this morning.",
        "The {pet} got into the {place} and ate my {plant}.",
        "My {person}'s {pet} bit into a {plant} on {day}.",
    ),
    (
        "Is it poisonous, or can I skip the vet?",
        "Is it toxic, and what can I give her at home?",
        "He is drooling a bit. Do we need the vet?",
        "How much is toxic for a pet that size?",
        "She has been sick twice and our vet is closed.",
        "Which signs of poisoning would mean a trip to the vet?",
    ),
)

# Add these to any of the above where thousands of texts must all differ.
ASIDES: Parts = (
    _listed("Anyway, By the way, Meanwhile, Also, For the record, Incidentally, Oh and"),
    ("my {person}", "our {person}", "the {person}'s {pet}"),
    _listed(
        "knocked over, walked off with, sat on, keeps staring at, tripped over, has hidden, "
        "took a liking to, made a mess of, completely ignores, slept beside"
    ),
    ("the {goods}", "some {goods}", "a tray of seedlings", "a sack of compost"),
    ("in the {place}.", "last {day}.", "back in {month}.", "{weeks} days ago."),
)
