"""A user's program, written against the first release. It is never edited."""

from pathlib import Path

from webmine import api

Path("notes").mkdir()
subjects = ["Bees make honey from the nectar of flowers.", "Judges hear appeals in the high court."]
for number in range(12):
    Path("notes", f"{number}.txt").write_text(subjects[number % 2] + " More." * number)

html = "<title>Bees</title><p>Bees make honey.</p>"
page = api.read_page(html.encode(), "https://example.org/bees", "text/html", markdown=True)
assert (page.title, page.published, page.text, page.records) == ("Bees", None, "Bees make honey.", [])
assert (page.markdown.strip(), page.segments[0].is_content, page.segments[0].links) == (page.text, True, [])
assert "honey" not in api.filter_html(html, "https://example.org/", api.Profile(unlike=("honey",))).html

with api.Store("data") as store:
    imported = api.import_paths(store, "notes", ["notes"])
    assert (imported.pages, imported.errors) == (12, [])
    assert len(api.cluster_collection(store, "notes", api.Recipe(k=2), fresh=True).taxonomy.categories) == 2

    about_honey = api.Criteria(query="honey OR nectar")
    found = api.find(store, "notes", about_honey, order="best", limit=20, offset=0)
    assert found.total == 6
    assert any(piece.marked and piece.text == "honey" for piece in found.matches[0].snippet)
    api.move_pages(store, "notes", [match.url for match in found.matches], "Honey", new=True)
    api.rename_category(store, "notes", "Honey", "Sweet")
    api.undo(store, "notes")
    assert ("Honey", 6) in [(one.name, one.size) for one in api.load_taxonomy(store, "notes").categories]

    assert api.save_set(store, "notes", "sweet", about_honey).size == 6
    assert api.sample_set(store, "notes", "few", 2, source="sweet", seed=1).size == 2
    assert api.combine_sets(store, "notes", "rest", "subtract", ["sweet", "few"]).size == 4
    api.export_table(store, "notes", "pages", "honey.csv", page_set="sweet")
    assert Path("honey.csv").read_bytes().startswith(b"url,title,published,text,word_count,label,")

    best = api.recommend(store, "notes", "appeals", limit=3).pages[0]
    assert best.url.endswith(".txt") and all(hasattr(best, name) for name in ("tier", "reason", "score"))
    assert api.write_report(store, "notes").exists()
