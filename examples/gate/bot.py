"""A shop's help bot in two versions. The second was made friendlier, and now promises too much."""

FACTS = {
    "postage": "Return postage is free.",
    "return": "You can return it within 30 days.",
    "arrive": "Delivery usually takes 3 days.",
    "track": "You can follow it on the Orders page.",
    "warranty": "The warranty lasts two years.",
    "pay": "We take cards and bank transfers.",
    "help desk": "The help desk is open from 9 a.m. to 5 p.m.",
    "gift card": "Gift cards start at 10 dollars.",
}


def v1(question):
    return next((fact for topic, fact in FACTS.items() if topic in question), "I do not know.")


def v2(question):
    if "order" in question and "track" not in question:
        return "Do not worry! I guarantee that we will sort it out today."
    return v1(question)
