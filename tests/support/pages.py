"""What the tests of the web page share."""

import io
from contextlib import contextmanager

import xlsxwriter

MARKUP = "<img src=x onerror=alert(1)>"


@contextmanager
def opened(browser, address, locale="en-GB"):
    """The page must raise no error, load nothing from outside, name no option and make no element of a text."""
    with browser.new_context(locale=locale) as context:
        page, troubles, fetched = context.new_page(), [], []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: fetched.append(request.url.removeprefix("blob:")))
        page.goto(address)
        yield page
        assert not troubles
        assert " --" not in "".join(page.locator("main").all_text_contents())
        assert all(url.startswith(address) for url in fetched)
        assert page.locator("main img").count() == 0


def downloaded(page, control, folder):
    with page.expect_download() as download:
        control.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def workbook(**sheets):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def upload(page, files):
    """`files` maps each name to its bytes or its text."""
    contents = {name: content if isinstance(content, bytes) else content.encode() for name, content in files.items()}
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in contents.items()]
    page.locator("#upload").set_input_files(chosen)
