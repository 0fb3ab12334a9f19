import pytest


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(offline=True)


@pytest.fixture
def visit(tab):
    """A function that opens a report. The test fails on any console message, dialog or further request."""
    faults, opened = [], []
    listeners = {
        "console": lambda message: faults.append(message.text),
        "pageerror": lambda error: faults.append(str(error)),
        "dialog": lambda dialog: (
            dialog.type == "beforeunload" or faults.append(dialog.message),
            dialog.accept(),
        ),
        "request": lambda request: request.url in opened or faults.append(request.url),
    }

    def open_page(path):
        opened.append(path.as_uri())
        tab.goto(path.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []
