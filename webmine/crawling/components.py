"""Keep webmine's components when a user's setting adds others."""

from scrapy.settings import BaseSettings

from webmine import settings as project_settings

_COMPONENT_SETTINGS = ("ADDONS", "DOWNLOAD_HANDLERS", "DOWNLOADER_MIDDLEWARES", "EXTENSIONS")


def keep_our_components(settings: BaseSettings) -> None:
    """Add those of ours that a setting does not name. None still switches one off.

    Scrapy replaces a dict setting whole, so one middleware of a user's would end our rules of politeness.
    """
    for name in _COMPONENT_SETTINGS:
        ours, given = getattr(project_settings, name), settings.getdict(name)
        if ours.keys() - given.keys():
            settings.set(name, ours | given, settings.getpriority(name) or "project")
