"""What lets a plain `scrapy.Spider` use the pipelines, the store and the rules of politeness."""
