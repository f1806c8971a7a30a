def backwards(text):
    return " ".join(reversed(text.split()))
