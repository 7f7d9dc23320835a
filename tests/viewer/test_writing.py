"""The page's writes: who may make them, and that they lose nothing."""

import json

import review_kit
from palace_kit import SECRET, call
from review_kit import AMENDED, CARTS, INVOICES, REPLACED, RULINGS, pending, statuses
from viewer_kit import fetch, get, own_headers, post, served

globals().update(review_kit.FIXTURES)
STORE = ".planning/phases/05-store"


def finish(url, phase=STORE):
    return post(url, "finish", phase=phase, seen=get(url, "sheet", phase=phase)["seen"])


def test_only_the_page_itself_may_write(shop):
    body = json.dumps(REPLACED)
    with served(shop.root) as url:
        own = own_headers(url)

        def status(headers=own, body=body, **options):
            return fetch(url, "api/rule", "POST", body=body, headers=headers, **options)[0]

        assert status(path="/api/rule") == 401
        for origin in ("http://elsewhere.invalid", "null", "http://127.0.0.1:1"):
            assert status(own | {"Origin": origin}) == 403
        assert status({"Content-Type": "application/json"}) == 403
        assert status(own | {"Host": "rebound.invalid", "Origin": "http://rebound.invalid"}) == 403
        assert status(own | {"Content-Type": "text/plain"}) == 415
        for length, refusal in (("999999", 413), ("-1", 413), ("many", 411)):
            assert status(own | {"Content-Length": length}, body=None) == refusal
        for malformed in ("", "[]", '{"old": 1}', "[" * 9000, b"\xff"):
            assert status(body=malformed) == 400
        assert "Access-Control-Allow-Origin" not in fetch(url, "api/rule", "OPTIONS")[2]
        assert not (shop.root / RULINGS).exists()
        assert status() == 200


def test_a_verdict_that_makes_no_sense_or_holds_a_secret_is_refused(shop):
    faults = [{"verdict": "maybe"}, {"verdict": "done"}, {"verdict": "withdrawn"}, {"new": ""}, {"old": ""}]
    faults += [{"new": "2 D-01"}, {"by": "nobody"}, {"day": "soon"}, {"reason": "long " * 200}]
    with served(shop.root) as url:
        assert [post(url, "rule", **REPLACED | fault)[0] for fault in faults] == [400] * len(faults)
        status, answer = post(url, "rule", **REPLACED | {"reason": SECRET})
    assert status == 409 and SECRET not in answer["error"]
    assert not (shop.root / RULINGS).exists()


def test_read_only_is_honoured_from_the_moment_that_it_is_set(shop):
    with served(shop.root) as url:
        shop.configure(read_only=True)
        for status, answer in (post(url, "rule", **REPLACED), finish(url)):
            assert (status, answer["error"]) == (409, "the palace is read-only; turn read_only off to write to it")
    assert not (shop.root / RULINGS).exists()


def test_the_file_is_the_one_that_the_command_writes(shop):
    with served(shop.root) as url:
        assert [post(url, "rule", **verdict)[0] for verdict in (REPLACED, AMENDED)] == [200, 200]
        assert finish(url) == (200, {"path": RULINGS, "notes": []})
    by_page = (shop.root / RULINGS).read_text()
    (shop.root / RULINGS).unlink()
    call(shop, "apply_review", [REPLACED, AMENDED], 5, by="person")
    assert (shop.root / RULINGS).read_text() == by_page


def test_an_edit_by_hand_is_kept_and_is_not_ruled_over_unseen(shop):
    file = shop.root / RULINGS
    reason = "Redis  *gives* way | to <b>a table</b> at www.shop.invalid, isn’t it"
    was = {"was_verdict": "replaced", "was_by": "person", "was_reason": reason}
    with served(shop.root) as url:
        post(url, "rule", **REPLACED | {"reason": reason})
        file.write_text(f"A remark.\n{file.read_text()}")
        assert post(url, "rule", **REPLACED | was | {"reason": reason, "verdict": "amended"})[0] == 200
        file.write_text(file.read_text().replace("| amended |", "| stands |"))
        edited = file.read_text()
        assert post(url, "rule", **REPLACED | was | {"was_verdict": "amended"})[0] == 409

        shop.configure(capture_artifacts=False)
        file.write_text(f"Another.\n{edited}")
        assert "phasemem sync" in post(url, "rule", **AMENDED)[1]["error"]
    assert file.read_text() == f"Another.\n{edited}" and edited.startswith("A remark.\n")


def test_a_decision_that_was_reworded_meanwhile_takes_no_verdict(shop):
    with served(shop.root) as url:
        old_id = get(url, "item", id="2 D-01")["why"]["item"]["id"]
        shop.phase("02-jobs", "Background jobs run in threads", CARTS, INVOICES, date="2026-02-01")
        status, answer = post(url, "rule", **REPLACED | {"old": old_id})
    assert status == 409 and "reload" in answer["error"]
    assert statuses(shop) == ["standing", "standing"]


def test_confirming_a_withdrawal_keeps_its_day(shop):
    shop.write("phases/05-store/MEMORY-RULINGS.md", "| withdrawn | 2 D-03 | nothing, from 2026-04-04 | model | |\n")
    with served(shop.root) as url:
        [pair] = get(url, "verdicts")["pairs"]
        confirmed = pair["ruling"] | {"by": "person", "was_verdict": "withdrawn", "was_by": "model"}
        assert post(url, "rule", old=pair["old"]["id"], **confirmed)[0] == 200
    assert "| nothing, from 2026-04-04 | person |" in (shop.root / RULINGS).read_text()


def test_an_empty_sheet_is_finished_without_a_file(project):
    project.phase("02-jobs", "Background jobs run on a Redis queue", date="2026-02-01")
    project.phase("05-store", "Logos are blue", date="2026-05-01")
    with served(project.root) as url:
        assert pending(project) == ["05-store"]
        assert finish(url) == (200, {"path": None, "notes": []})
    assert pending(project) == [] and not (project.root / RULINGS).exists()
