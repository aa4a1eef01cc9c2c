import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import webmine
from tests.pages.sample_pages import styled_page

PACKAGE = Path(webmine.__file__).parent


@pytest.mark.slow
def test_a_page_is_read_with_the_models_inside_a_zip(tmp_path):
    egg = tmp_path / "webmine.egg"
    with zipfile.ZipFile(egg, "w") as archive:
        for path in [*PACKAGE.glob("*.py"), *PACKAGE.glob("pages/**/*.py"), *PACKAGE.glob("pages/models/*")]:
            archive.write(path, path.relative_to(PACKAGE.parent))
    code = (
        "import sys; from webmine.pages import html, trees; page = html.read_html(sys.stdin.read());"
        "print(html.__file__, len(page.records), trees.load_arrays.cache_info().currsize)"
    )
    cards = "".join(
        f"<div class=product><h3><a href=/{n}>Net {n}</a></h3><b>${n}</b></div>" for n in range(8)
    )

    run = subprocess.run(
        [sys.executable, "-c", code],
        input=styled_page(cards),
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(egg)},
        capture_output=True,
        text=True,
    )

    every_model = len(list(PACKAGE.glob("pages/models/*"))) - 1  # but the one for judgments
    assert run.stdout.strip() == f"{egg / 'webmine/pages/html.py'} 8 {every_model}", run.stderr
