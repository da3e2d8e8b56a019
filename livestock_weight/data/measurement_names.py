"""What a column of body measurements holds, from its header, and in what unit."""

import difflib
import functools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from livestock_weight.data.sheet_columns import header_words
from livestock_weight.data.targets import MM_PER_UNIT
from livestock_weight.data.values import cell_text

_METRES = {unit: millimetres / 1000 for unit, millimetres in MM_PER_UNIT.items()} | {'"': 0.0254}
_METRES |= dict.fromkeys(["m", "metre", "metres", "meter", "meters", "米"], 1.0)
_METRIC = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001}
# To the unit that ends a canonical name, from each that a sheet may use.
UNITS = {
    "m": _METRES,
    "m2": {f"{unit}2": metres**2 for unit, metres in _METRIC.items()},
    "m3": {f"{unit}3": metres**3 for unit, metres in _METRIC.items()} | dict.fromkeys(["l", "litres", "liters"], 0.001),
}
_KINDS = {"height": "height", "depth": "height", "width": "width", "length": "length", "girth": "girth"}
_KINDS |= {"area": "area", "volume": "volume"}
_SPELLINGS = {
    "height": "ht hgt altura alzada hauteur hohe",
    "depth": "profundidad profundidade profondeur tiefe",
    "width": "breadth ancho anchura largura largeur breite",
    "length": "len largo longitud comprimento longueur lange",
    "girth": "circumference circ perimeter perimetro circunferencia tour umfang",
    "volume": "vol volumen",
    "withers": "wither cruz cernelha garrot widerrist",
    "chest": "heart thorax thoracic toracico toracica torax pecho poitrine brust",
    "abdomen": "abdominal belly paunch",
    "body": "corporal cuerpo corps korper rumpf",
    "oblique": "diagonal",
    "hip": "hips cadera",
    "age": "edad idade alter",
    "": "at of the in a la de del da do au du en em",
}
_WORDS = {word: name for name, words in _SPELLINGS.items() for word in (name, *words.split())}
_WORDS |= {word: word for word in ("area", "waist", "backbone", "rump")}
_WHOLE_HEADERS = {
    "withers height": "wih withers 体高 체고",
    "hip height": "hh 十字部高",
    "chest girth": "hg cg girth 胸围 흉위",
    "chest width": "cw 胸宽 흉폭",
    "chest depth": "cd 胸深 흉심",
    "body length": "bl length 体长 체장",
    "oblique body length": "obl bdl bodyobliquelength obliquelength 体斜长",
    "abdomen width": "aw",
    "back height": "bh",
    "backbone length": "mbl morphologicalbackbonelength",
    "average height": "avgh",
    "lower area": "larea",
    "raster volume": "shd",
    "wh height": "wh",  # the withers to most, and the waist to the UAV paper
    "hw width": "hw",
    "rh height": "rh",
}
_WHOLE = {"".join(header_words(each)): name for name, all_ in _WHOLE_HEADERS.items() for each in all_.split()}
_NOT_OF_A_BODY = re.compile(
    "[xyz]|id|code|flight|drone|uav|camera|sensor|scanner|ground|altitude|elevation|distance|easting|northing|speed|"
    "image|frame|pen|paddock|farm|gestation|lactation|stay|milk|feed|carcass|weight|error|sd|std|cause|"
    "bw|lw|wt|lbw|lwt|mass|adg|gain|bcs|yield|intake|rain|rainfall|dam|sire"
)
# An animal's usual measurements, in sides of the cube of water that weighs as much. They only tell units apart.
_PROPORTIONS = {"chest_girth": 2.35, "chest_depth": 0.8, "chest_width": 0.55, "abdomen_width": 0.8, "hip_width": 0.6}
_PROPORTIONS |= dict.fromkeys(["body_length", "oblique_body_length"], 1.9) | {"backbone_length": 1.4}
_PROPORTIONS |= dict.fromkeys(["height", *(f"{at}_height" for at in ("withers", "wh", "hip", "back", "waist"))], 1.6)
_CONTRADICTED = 5.0  # a stated unit is wrong where it puts a usual measurement out by this factor


@dataclass(frozen=True)
class Measurement:
    stem: str  # such as withers_height
    kind: str  # height, width, length, girth, area or volume; or other, for what is no size
    unit: str = ""  # in which its sheet gives it; without one the numbers are taken as they are

    @property
    def base(self) -> str:
        return {"area": "m2", "volume": "m3", "other": ""}.get(self.kind, "m")

    @property
    def name(self) -> str:
        return f"{self.stem}_{self.base}" if self.unit else self.stem

    @property
    def scale(self) -> float:
        return UNITS[self.base][self.unit] if self.unit else 1.0

    @property
    def describes_the_body(self) -> bool:
        return self.kind != "other" or self.stem.split("_")[0] == "age"


def measurement_of(header: object) -> Measurement:
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-z]{4})(?=[cm]m$)", " ", cell_text(header)[:100]).replace("^", "")
    written = header_words(text)
    # Only at the end is "in" or a single letter a unit.
    stated = [word for word in written[1:-1] if len(word) > 1 and word != "in"] + written[1:][-1:]
    base, unit = next(((base, word) for word in stated[::-1] for base in UNITS if word in UNITS[base]), ("", ""))
    written = [word for word in written if word != unit]
    words = [word for each in written for word in _translated(each) if word]
    words = _WHOLE.get("".join(words), " ".join(words)).split()
    sizes = [word for word in words if word in _KINDS][-1:]
    if any(map(_NOT_OF_A_BODY.fullmatch, words)) or "age" in words or not (sizes or base):
        return Measurement("_".join([*(words if "age" in words else written), *[unit] * bool(unit)]), "other")
    kind = {"m2": "area", "m3": "volume"}.get(base) or _KINDS[sizes[0] if sizes else "length"]
    stem = "_".join([*(word for word in words if word not in sizes), *sizes])
    return Measurement(stem, kind, unit if Measurement(stem, kind).base == base else "")


def guess_units(lengths: Sequence[Measurement], medians: Sequence[float], weight_kg: float) -> list[str]:
    """The unit of each: the stated one, or else the one in which it suits an animal of this weight.

    One of no usual proportion takes the unit that those are in, and keeps none if they disagree or there are none.
    """
    side = (weight_kg / 1000) ** (1 / 3)
    ideal = {
        each: _PROPORTIONS[each.stem] * side / median
        for each, median in zip(lengths, medians, strict=True)
        if each.stem in _PROPORTIONS
    }
    units = {each: each.unit or nearest_unit(metres, ("m", "cm", "mm")) for each, metres in ideal.items()}
    # Centimetres and inches are too near for one column to tell apart, so all that could be either decide together.
    if either := [each for each in ideal if not each.unit and units[each] == "cm"]:
        units |= dict.fromkeys(either, nearest_unit(float(np.median([ideal[each] for each in either])), ("cm", "in")))
    for each, metres in ideal.items():
        if each.unit and abs(np.log(metres / each.scale)) > np.log(_CONTRADICTED):
            units[each] = nearest_unit(metres, ("m", "cm", "mm"))
    shared = Counter(units.values())
    return [units.get(each) or each.unit or (next(iter(shared)) if len(shared) == 1 else "") for each in lengths]


def kg_by_girth(metres: np.ndarray) -> np.ndarray:
    return 1000 * (metres / _PROPORTIONS["chest_girth"]) ** 3


def nearest_unit(metres: float, units: Sequence[str]) -> str:
    return min(units, key=lambda unit: abs(np.log(_METRES[unit] / metres)))


@functools.lru_cache(4096)
def _translated(word: str) -> list[str]:
    if word in _WORDS:
        return [_WORDS[word]]
    for cut in range(3, len(word) - 3):  # heartgirth, Brustumfang
        if word[:cut] in _WORDS and word[cut:] in _WORDS:
            return [_WORDS[word[:cut]], _WORDS[word[cut:]]]
    # The same first letter, or every weight would be a misspelt height.
    alike = [known for known in _WORDS if len(known) > 4 and known[0] == word[0]]
    swapped = [known for known in alike if sorted(known) == sorted(word)]
    return [_WORDS[near[0]] if (near := swapped or difflib.get_close_matches(word, alike, 1, 0.85)) else word]
