"""One table as Markdown, CSV and LaTeX. Its text stays text in each."""

import re
from dataclasses import dataclass
from pathlib import Path

from livestock_weight.files import write_csv, write_text

SIMULATED_COLUMN = "weight_model_is_simulated"  # of every file of estimates
SUFFIXES = (".md", ".csv", ".tex")
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}


@dataclass(frozen=True)
class Number:
    value: float
    digits: int = 2
    deviation: float | None = None  # over seeds

    def __str__(self) -> str:
        return f"{self.value:.{self.digits}f}" + (
            "" if self.deviation is None else f" ± {self.deviation:.{self.digits}f}"
        )


Cell = str | Number


@dataclass(frozen=True)
class Sheet:
    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]

    def write(self, folder: Path, name: str) -> None:
        write_text(folder / f"{name}.md", self.markdown())
        write_text(folder / f"{name}.tex", self.latex())
        # A CSV has no place for a caption, so every row carries it.
        spread = [
            any(isinstance(cell, Number) and cell.deviation is not None for cell in each) for each in self._columns
        ]
        header = [each for name, sd in zip(self.header, spread, strict=True) for each in (name, f"{name} SD")[: 1 + sd]]
        rows = (
            [each for cell, sd in zip(row, spread, strict=True) for each in _plain(cell)[: 1 + sd]] for row in self.rows
        )
        write_csv(folder / f"{name}.csv", [*header, "Caption"], ([*row, self.caption] for row in rows))

    def markdown(self) -> str:
        rule = "|" + "".join("--:|" if numeric else "---|" for numeric in self._numeric)
        header, *rows = ("| " + " | ".join(map(_markdown, row)) + " |" for row in self._lines)
        return "\n".join([f"### {_markdown(self.title)}", "", header, rule, *rows, "", _markdown(self.caption), ""])

    def latex(self) -> str:
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in self._lines)
        layout = "".join("r" if numeric else "l" for numeric in self._numeric)
        caption = _latex(f"{self.title}. {self.caption}")
        lines = [r"% Needs \usepackage{booktabs,graphicx}", r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"]
        lines += [r"\resizebox{\linewidth}{!}{%", rf"\begin{{tabular}}{{{layout}}}", r"\toprule", header, r"\midrule"]
        return "\n".join([*lines, *rows, r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""])

    @property
    def _lines(self) -> list[list[Cell]]:
        return [list(self.header), *self.rows]

    @property
    def _columns(self) -> list[list[Cell]]:
        return [[row[index] for row in self.rows] for index in range(len(self.header))]

    @property
    def _numeric(self) -> list[bool]:
        return [any(isinstance(cell, Number) for cell in column) for column in self._columns]


def _plain(cell: Cell) -> tuple[object, object]:
    if not isinstance(cell, Number):
        return cell, None
    return round(cell.value, 6), None if cell.deviation is None else round(cell.deviation, 6)


def _markdown(cell: Cell) -> str:
    """An underscore inside a word is safe as it is."""
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(cell).split()))


def _latex(cell: Cell) -> str:
    text = " ".join(str(cell).split())
    return re.sub(r"[\\~^±<>|\[\]*&%$#_{}]", lambda match: _LATEX.get(match[0], f"\\{match[0]}"), text)
