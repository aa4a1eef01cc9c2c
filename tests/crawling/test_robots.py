import pytest

from webmine.crawling.robots import header_directives, parse_rules


@pytest.mark.parametrize(
    ("name", "is_ours"),
    [
        ("webmine", True),
        ("WebMine/1.0 (web content miner)", True),
        ("webmine*", True),
        ("otherbot, webmine # both", True),
        ("web", False),
        ("mine", False),
        ("webminer", False),
        ("webmine-news", False),
        ("otherbot # not webmine", False),
    ],
)
def test_a_group_is_ours_only_by_our_whole_name(name, is_ours):
    rules = parse_rules(f"User-agent: {name}\rDisallow: /named\r\rUser-agent: *\rDisallow: /all".encode())
    assert (rules.allows("http://h/named"), rules.allows("http://h/all")) == (not is_ours, is_ours)


@pytest.mark.parametrize(
    ("rule", "path", "is_allowed"),
    [
        ("/list?z=", "/list?z=1&a=2", False),
        ("/list?z=", "/list?a=2&z=1", True),
        ("/*?", "/list?", False),
        ("/*?", "/list", True),
        ("//shut", "//shut/in", False),
        ("//shut", "/shut", True),
        ("//shut", "/open", True),
        ("/shut", "//open/shut", True),
        ("/*;jsessionid", "/a;jsessionid=1", False),
        ("/shut", "/open/%2e%2e/shut", False),
        ("/é", "/%c3%a9", False),
        ("/*.pdf$", "/a.pdf?page=2", True),
    ],
)
def test_rules_meet_the_address_as_written(rule, path, is_allowed):
    assert parse_rules(f"User-agent: *\nDisallow: {rule}".encode()).allows(f"http://h{path}") is is_allowed


def test_an_empty_group_of_ours_allows_everything():
    assert parse_rules(b"User-agent: webmine\nDisallow:\nUser-agent: *\nDisallow: /").allows("http://h/a")


def test_a_rule_that_the_size_limit_cuts_is_left_out_whole():
    start, rule = b"User-agent: *\nDisallow: /\n#", b"\nAllow: /"
    body = start + b"-" * (500 * 1024 - len(start) - len(rule)) + rule + b"public"
    assert not parse_rules(body).allows("http://h/private")


@pytest.mark.parametrize(
    ("header", "directives"),
    [
        ("noindex; nofollow", {"noindex", "nofollow"}),
        ("noarchive;none", {"noarchive", "noindex", "nofollow"}),
        ("googlebot: noindex; nofollow", set()),
        ("360spider: noindex", set()),
        ("webmine/1.0: nofollow;", {"nofollow"}),
    ],
)
def test_x_robots_tag_lists_with_semicolons_and_names(header, directives):
    assert header_directives(header) == directives
