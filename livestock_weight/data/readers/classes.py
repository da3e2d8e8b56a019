"""Whether a data set's classes are kinds of animal or individuals."""

import re
from collections import Counter
from collections.abc import Iterable

from livestock_weight.data.values import parse_id

REPEATS = 0.05  # the share of images that may hold one individual twice, by mistake or in two pieces


def individuals(images: Iterable[list[str]], repairs: Counter[str]) -> dict[str, str | None]:
    """From the class names in each image, each class's animal id.

    Classes are individuals if their names differ only in a number, as pig-1 and pig-2 do, and hardly any image
    holds one twice.
    """
    shown = [names for names in images if names]
    classes = {name for names in shown for name in names}
    if len(classes) < 2:
        return {}
    patterns = {re.sub(r"\d+", "#", name.casefold()) for name in classes}
    alike = len(patterns) == 1 and patterns != {"class #"}  # a class with no name could be anything
    if alike and sum(len(set(names)) < len(names) for names in shown) <= REPEATS * len(shown):
        repairs["numbered classes read as individual animals"] = len(classes)
        return {name: parse_id(name) for name in classes}
    repairs["categories read as one kind of animal"] = len(classes)
    return {}
