"""Awkward titles, and a graph that needs no index."""

import random

TITLES = [
    "Öl",
    "W" * 90,
    "Rindfleischetikettierungsüberwachungsaufgabenübertragungsgesetz",
    "A long title, of the kind that newspapers put above their articles",
    "Широкомасштабные международные переговоры",
    "משא ומתן בינלאומי (2024) על הסכם הסחר",
    "المفاوضات الدولية بشأن اتفاقية التجارة الحرة",
    "国際貿易協定に関する大規模な多国間交渉の最新情報について",
    "reports/2024/third_quarter-final.pdf",
    "100% <b>&amp;</b> %s",
    "",
]


class RandomGraph:
    def __init__(self, size, seed=0):
        self.size, self.seed = size, seed

    def related(self, document):
        chance = random.Random(document * 1000 + self.seed)
        others = [one for one in range(self.size) if one != document]
        others = chance.sample(others, min(20, len(others)))
        scores = sorted((chance.uniform(0.1, 1) for _ in others), reverse=True)
        return others, scores, [chance.choice([0, 4, 12, 4000]) for _ in others]

    def edge_count(self, document):
        return document % 5 * 20
