"""The text of a PDF file. PDFium is not thread-safe, so this runs only in worker processes."""

import re

import pypdfium2

from fenlei.core.errors import InputError, require
from fenlei.core.notes.problems import PDF_DAMAGED, PDF_LOCKED, PDF_WITHOUT_TEXT

# A line that wraps between two Han characters would split the word that they make. PDFium marks a soft hyphen.
_WRAP = re.compile("(?<=[\u3400-\u9fff])\n(?=[\u3400-\u9fff])|[\x02\ufffe]")


def pdf_text(data: bytes) -> str:
    try:
        with pypdfium2.PdfDocument(data) as document:
            text = "\n".join(map(_page_text, document)).replace("\r\n", "\n")
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        raise InputError(PDF_LOCKED if locked else PDF_DAMAGED) from None
    require(text.strip(), PDF_WITHOUT_TEXT)
    return _WRAP.sub("", text).strip()


def _page_text(page: pypdfium2.PdfPage) -> str:
    try:
        return str(page.get_textpage().get_text_range())
    finally:
        page.close()
