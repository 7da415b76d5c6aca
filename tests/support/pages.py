"""What tests do on any page."""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def press(within, name):
    button(within, name).click()


def until(page, condition):
    """Waits by way of the browser, because a `Wire` passes frames on only during a call to it."""
    for _ in range(300):
        if condition():
            return
        page.wait_for_timeout(50)
    raise AssertionError("It never happened.")
