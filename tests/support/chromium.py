"""The browser that tests and benchmarks drive. It can reach nothing but this machine."""

import shutil

_PROGRAMS = "chromium", "chromium-headless-shell"
ONLY_LOOPBACK = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
# This list replaces Playwright's own. Unlike that one, it leaves storage partitioned, as in a real browser.
_DISABLED_FEATURES = [
    # They look for other machines.
    "MediaRouter",
    "OptimizationHints",
    "NetworkTimeServiceQuerying",
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    # Playwright counts on their absence.
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "PaintHolding",
    # Each new window would load these as pages of its own, for more CPU than one of ours takes.
    "AimEnabled",
    "LensOverlay",
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
]


def launch(playwright, *flags, programs=_PROGRAMS):
    """With none of `programs` on PATH, it is the headless shell that Playwright downloads."""
    flags = [*ONLY_LOOPBACK, f"--disable-features={','.join(_DISABLED_FEATURES)}", *flags]
    program = next(filter(None, map(shutil.which, programs)), None)
    return playwright.chromium.launch(executable_path=program, args=flags)


def launch_for_tests(playwright, *flags):
    """The headless shell is the same engine without the windows around it, which cost a third of the CPU."""
    # A test's page closes before V8's optimising compilers have earned what they cost.
    return launch(playwright, "--js-flags=--no-opt --no-maglev", *flags, programs=reversed(_PROGRAMS))
