"""Scrapy's settings for webmine. docs/settings.md explains those that users change."""

import os
from importlib.metadata import entry_points
from pathlib import Path

from webmine.pages.reading import MAX_BYTES
from webmine.store.frontier import DEFAULT_LEASE_SECONDS

BOT_NAME = "webmine"
SPIDER_MODULES = ["webmine.spiders", *(entry.module for entry in entry_points(group="webmine.spiders"))]
if Path(__file__).parent.with_name("scrapy.cfg").exists():  # `genspider` writes only into a clone
    NEWSPIDER_MODULE = "webmine.spiders"
ADDONS = {"webmine.crawling.addon.Addon": 1000}
COMMANDS_MODULE = "webmine.crawling.commands"
DOWNLOADER = "webmine.crawling.download.downloader.PoliteDownloader"
SCHEDULER = "webmine.crawling.scheduler.FrontierScheduler"

ITEM_PIPELINES = {
    "webmine.pipelines.cleaning.CleaningPipeline": 100,
    "webmine.pipelines.segmentation.SegmentationPipeline": 200,
    "webmine.pipelines.density.KeywordDensityPipeline": 300,
    "webmine.pipelines.storage.StoragePipeline": 400,
    "webmine.pipelines.analysis.ClosingAnalysisPipeline": 500,
}
DOWNLOADER_MIDDLEWARES = {
    "webmine.crawling.download.secrets.LoginMiddleware": 40,
    "webmine.crawling.addresses.AddressGuard": 60,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "webmine.crawling.robots.RobotsMiddleware": 100,
    "webmine.crawling.browser.reader.BrowserMiddleware": 200,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "webmine.crawling.failures.SelectiveRetryMiddleware": 550,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "webmine.crawling.download.redirects.RefreshMiddleware": 580,
    "webmine.crawling.download.secrets.KeyMiddleware": 585,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "webmine.crawling.failures.DecompressionMiddleware": 590,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "webmine.crawling.download.redirects.RedirectMiddleware": 600,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "webmine.crawling.download.cookies.CookieMiddleware": 700,
    "webmine.crawling.download.downloader.HangingHostMiddleware": 950,
}
DOWNLOAD_HANDLERS = {
    "http": "webmine.crawling.download.downloader.PoliteDownloadHandler",
    "https": "webmine.crawling.download.downloader.PoliteDownloadHandler",
    **dict.fromkeys(["data", "file", "ftp", "s3"]),
}
EXTENSIONS = {
    "webmine.crawling.plain.run.PlainRun": -100,
    "scrapy.extensions.feedexport.FeedExporter": None,
    "webmine.crawling.feed_exports.StoredPagesExporter": 0,
    "scrapy.extensions.logstats.LogStats": None,
    "webmine.crawling.progress.Progress": 0,
}

# Politeness
ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS = 100  # over all hosts; one with a delay gets a single request at a time
REACTOR_THREADPOOL_MAXSIZE = 20  # for looking up their names
DOWNLOAD_DELAY = 0.5
DOWNLOAD_DELAY_JITTER = 0
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 0  # so that it starts from DOWNLOAD_DELAY
AUTOTHROTTLE_TARGET_CONCURRENCY = 2.0
AUTOTHROTTLE_MAX_DELAY = 30
RETRY_TIMES = 4

# Safety
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = MAX_BYTES
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 30
DNS_TIMEOUT = 15
REDIRECT_MAX_TIMES = 10
METAREFRESH_MAXDELAY = 5
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Every answer becomes an outcome, so none of these is news for the log.
LOG_LEVEL = "INFO"
LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"
FEED_EXPORT_ENCODING = "utf-8"

WEBMINE_ACCEPT_SAME_TEXT = False
WEBMINE_ALLOW_PRIVATE = False
WEBMINE_BROWSERS = 2
WEBMINE_CONTACT = ""
WEBMINE_LEASE_SECONDS = DEFAULT_LEASE_SECONDS
WEBMINE_MAX_WAIT = 300
WEBMINE_READ_TIMEOUT = 60
WEBMINE_RENDER_TIMEOUT = 20
WEBMINE_STORE_PATIENCE = 120
WEBMINE_VERSIONS = 10
WEBMINE_WORKERS = min(os.cpu_count() or 1, 8)

globals().update({name: value for name, value in os.environ.items() if name.startswith("WEBMINE_") and value})
