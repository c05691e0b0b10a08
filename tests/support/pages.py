"""What the tests of the web page share."""

from contextlib import contextmanager

MARKUP = "<img src=x onerror=alert(1)>"


@contextmanager
def opened(browser, address, locale="en-GB"):
    """The page must raise no error, load nothing from outside, and make no element of a user's text."""
    with browser.new_context(locale=locale) as context:
        page, troubles, fetched = context.new_page(), [], []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: fetched.append(request.url.removeprefix("blob:")))
        page.goto(address)
        yield page
        assert not troubles
        assert all(url.startswith(address) for url in fetched)
        assert page.locator("main img").count() == 0


def downloaded(page, control, folder):
    with page.expect_download() as download:
        control.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path
