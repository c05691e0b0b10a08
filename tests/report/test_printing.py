"""The report, printed on A4 by a real browser."""

import re

import numpy as np
import pytest

from fenlei import report
from fenlei.evaluation.table import judge_table

pdfium = pytest.importorskip("pypdfium2")

NAMES = {"en": "a class with a rather long name, number {}", "zh": "名称相当长的一个类别{}"}
A4_WIDTH, MARGIN = 595, 30  # in points
PAPER_PIXELS = 695  # between the margins


def made_up(language):
    """119 classes, of which 16 are confused with each other, with others and with no answer; and two scores."""
    random = np.random.default_rng(0)
    truth = np.append(np.arange(119).repeat(5), random.integers(0, 16, 1500))
    answers = {
        name: np.where(random.random(len(truth)) < 0.6, truth, random.integers(-1, 20, len(truth))) for name in "pq"
    }
    rows = {"y": truth} | answers
    rows = {name: [NAMES[language].format(code) if code >= 0 else "" for code in codes] for name, codes in rows.items()}
    rows["text"] = [NAMES[language].format(row) * 8 for row in range(len(truth))]
    rows["a_score_with_a_long_name"] = (truth == 3) + random.random(len(truth)) * 2
    return judge_table(
        rows, "y", ["p", "q"], "a_score_with_a_long_name", positive=NAMES[language].format(3), min_specificity=0.9
    )


def squeezed(text):
    return re.sub(r"\s", "", text)


@pytest.mark.parametrize("language", NAMES)
def test_nothing_is_cut_off_or_stranded_on_a4(browser, tmp_path, language):
    report.write(made_up(language), tmp_path / "report.html", language)
    page = browser.new_page(viewport={"width": PAPER_PIXELS, "height": 1000})
    page.goto((tmp_path / "report.html").as_uri())
    page.emulate_media(media="print")
    matrix = [squeezed(row) for row in page.locator(".heat tbody tr").all_inner_texts()]
    assert page.locator(".heat thead th").count() == 18
    openings = page.locator("h2, section > p:has(~ div)").all_inner_texts()
    assert page.evaluate("document.documentElement.scrollWidth") <= PAPER_PIXELS  # or the browser would shrink it all

    with pdfium.PdfDocument(page.pdf(format="A4")) as document:
        bounds = {"left": MARGIN, "right": A4_WIDTH - MARGIN, "bottom": MARGIN}
        texts = [squeezed(sheet.get_textpage().get_text_bounded(**bounds)) for sheet in document]
    page.close()
    assert len(texts) <= 7
    assert any(all(row in text for row in matrix) for text in texts)
    assert all(any(squeezed(NAMES[language].format(code)) in text for text in texts) for code in range(119))
    assert not [opening for opening in openings for text in texts if text.endswith(squeezed(opening))]
