import logging

import pytest
from huggingface_hub import constants, hf_api

from webmine.text.meaning.model import load_model


@pytest.fixture
def hub(serve, monkeypatch, tmp_path):
    """Hugging Face on loopback, with no model."""
    server = serve({})
    monkeypatch.setattr(hf_api.api, "endpoint", server.url)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    return server


def test_the_requests_for_a_model_stay_out_of_the_log(hub, caplog):
    caplog.set_level(logging.DEBUG)
    model, warning = load_model("nobody/model")
    assert model is None and hub.fetched() and "Hugging Face answered HTTP 404" in warning
    assert hub.url not in caplog.text
