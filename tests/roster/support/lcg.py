"""Seeded choices that no release of Python or NumPy can change."""


class Lcg:
    def __init__(self, seed):
        self.state = seed

    def below(self, limit):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 33) % limit

    def pick(self, options):
        # On a 32-bit platform, `len` refuses a range of 2**31.
        count = options.index(options[-1]) + 1 if isinstance(options, range) else len(options)
        return options[self.below(count)]

    def picks(self, options, count):
        return [self.pick(options) for _ in range(count)]
