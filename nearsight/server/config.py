"""Streamlit's settings. In code they are installed, and they overrule the user's config files."""

_SAFETY = {
    "browser.gatherUsageStats": False,
    "client.disableDataExport": True,  # Unlike ours, it lets a name become a formula.
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "global.disableWidgetStateDuplicationWarning": True,  # The address sets widgets' values.
    "global.developmentMode": False,
    "secrets.files": [],  # Those of the user's other apps would be put into our environment.
    "server.allowedHosts": [],  # `OwnSiteOnly` decides, for plain HTTP too.
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.enableCORS": True,
    "server.enableStaticServing": False,
    "server.enableXsrfProtection": True,
    "server.headless": True,
    "server.maxUploadSize": 2000,  # Megabytes, which are held in memory.
    "theme.base": "light",  # The user's may be a URL, which Streamlit would fetch.
}
_SPEED = {
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,  # A full collection after each click stalls the next one.
    "server.fileWatcherType": "none",
}
_LOOK = {
    "baseFontSize": 15,
    "baseRadius": "0.6rem",
    "headingFontSizes": ["1.7rem", "1.35rem", "1.15rem", "1rem", "1rem", "1rem"],
    "headingFontWeights": [700, 600, 600, 600, 600, 600],
    "linkUnderline": False,
    "metricValueFontSize": "1.6rem",
    "paddingBottom": "3rem",
    "grayColor": "#7c8294",
    "showWidgetBorder": True,
    "light.primaryColor": "#4f46e5",
    "light.backgroundColor": "#ffffff",
    "light.secondaryBackgroundColor": "#f4f5f8",
    "light.textColor": "#1b1e28",
    "light.borderColor": "#dfe1e8",
    "dark.primaryColor": "#7470f5",
    "dark.backgroundColor": "#111318",
    "dark.secondaryBackgroundColor": "#1c1f27",
    "dark.textColor": "#e8eaf0",
    "dark.borderColor": "#313542",
}
CONFIG = {**_SAFETY, **_SPEED, **{f"theme.{name}": value for name, value in _LOOK.items()}}
