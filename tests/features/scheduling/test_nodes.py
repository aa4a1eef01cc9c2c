from webmine.features.scheduling.nodes import Credentials, Node


def test_a_loopback_nodes_password_does_not_go_to_the_proxy(serve, monkeypatch):
    node = serve({"/listjobs.json": '{"status": "ok", "pending": [], "running": [], "finished": []}'})
    proxy = serve({})
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.url)

    assert Node(node.url, Credentials("me", "secret")).load() == ([], [])
    assert proxy.log == []
