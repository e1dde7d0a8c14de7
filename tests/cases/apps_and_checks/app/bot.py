from wording import polite


def reply(question):
    return polite("Please ask the shop.")
