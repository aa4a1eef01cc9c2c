"""Pages of our own for the tests of reading."""

PARAGRAPHS = [
    "Tide pools form where the sea retreats from a rocky shore, leaving basins of water between the stones.",
    "The animals that live in them must bear heat, rain and surf, often within the space of a single day.",
    "Limpets clamp down on the rock when the water leaves, and graze on algae only after it has returned.",
    "Anemones fold their tentacles away, so that they look like beads of jelly until the next high tide.",
    "Visitors should step on bare rock, turn no stones, and leave every creature where they have found it.",
]
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
MENU = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "Coasts", "Rivers", "Contact"))


def plain_page(body=BODY):
    return f"""<title>Tide pools</title><nav><ul>{MENU}</ul></nav>
    <h1>Tide pools</h1>{body}<footer>Imprint</footer>"""


def styled_page(body=BODY):
    """A page with enough markup to go to the classifier."""
    widgets = "".join(
        f'<div class="widget widget-{name}"><h4 class="{name}-title">More {name}</h4>'
        f'<ul class="{name}-list">{MENU}</ul></div>'
        for name in ("walks", "maps", "birds", "events", "shops", "clubs")
    )
    return f"""<title>Tide pools | Shoreline</title><meta property="og:site_name" content="Shoreline">
    <div class="cookie-notice"><p>We use cookies to count visits. By staying here you agree to that.</p></div>
    <header class="site-header"><a class="logo" href="/">Shoreline</a><nav><ul>{MENU}</ul></nav></header>
    <div class="columns"><main><article class="post"><h1 class="post-title">Tide pools</h1>
    <div class="post-content">{body}</div>
    <div class="share"><a href="/mail">Share by mail</a></div></article></main>
    <aside class="sidebar">{widgets}</aside></div>
    <footer class="site-footer"><p>Imprint and terms of use. All rights reserved.</p></footer>"""
