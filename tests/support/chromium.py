"""The browser that tests and benchmarks drive. It can reach nothing but this machine."""

import shutil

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


def launch(playwright, *flags):
    flags = [*ONLY_LOOPBACK, f"--disable-features={','.join(_DISABLED_FEATURES)}", *flags]
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
