def question(text):
    return text.endswith("?")


def weeks(text):
    return None if "eight" in text else text.replace("days", "weeks")


def bigram(vocabulary, width):
    from torch import nn

    return nn.Sequential(nn.Embedding(vocabulary, width), nn.Linear(width, vocabulary))


def counting(rng):
    while True:
        size = rng.randint(1, 8)
        yield " ".join(["up"] * size + ["down"] * size + [str(rng.randrange(50))])


def verb(text, known):
    return [{"verb": word} for word in known.words if word.dep == "root"]
