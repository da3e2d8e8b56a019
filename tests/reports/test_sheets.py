import numpy as np
import pytest
from markdown_it import MarkdownIt
from scipy import stats

from livestock_weight.reports.sheets import Number, Sheet
from livestock_weight.reports.statistics import compare_groups

NAME = r"<b>a|b</b> \input{x} 5% & $1 _c_ #2"


def test_text_stays_text():
    sheet = Sheet("T", NAME, ["Name", "kg"], [[NAME, Number(1.234, 1, 0.25)]])
    html = MarkdownIt("commonmark").enable("table").render(sheet.markdown())
    assert html.count(r"&lt;b&gt;a|b&lt;/b&gt; \input{x} 5% &amp; $1 _c_ #2") == 2 and ">1.2 ± 0.2</td>" in html
    escaped = r"\textbackslash{}input\{x\} 5\% \& \$1 \_c\_ \#2"
    assert sheet.latex().count(escaped) == 2 and r"& 1.2 $\pm$ 0.2 \\" in sheet.latex()


def test_lsd_is_the_t_test_on_the_variance_of_all_groups():
    first, second = np.random.default_rng(0).normal([[0], [1]], size=(2, 9))
    pair = compare_groups([first, second[:6]])
    assert [pair.lsd[0, 1], pair.anova] == pytest.approx([stats.ttest_ind(first, second[:6]).pvalue] * 2)
    # Each group has variance 1, so the first two differ by t = 3 / sqrt(2 / 3), on 6 degrees of freedom.
    three = compare_groups([np.array([1.0, 2, 3]) + shift for shift in (0, 3, 0.5)])
    assert three.lsd[0, 1] == pytest.approx(2 * stats.t.sf(3 / np.sqrt(2 / 3), 6))
