"""`misread/` is a project, its shared files and its ledger as 0.1.0 left them. That release read its files wrongly."""

import shutil
from pathlib import Path

import pytest
from kit import texts

MISREAD = Path(__file__).parent / "misread"
#: As 0.1.0 had them: three decisions run into one, one with a no-break hyphen, and one in GBK.
RUN_TOGETHER = "3fr32lnojr"
HYPHENATED = "c226nrgeuj"
IN_GBK = "dy55m3leqw"


@pytest.fixture(params=["its palace", "a fresh clone"])
def palace(request, project, tmp_path):
    shutil.copytree(MISREAD / "planning", project.planning, dirs_exist_ok=True)
    (tmp_path / "palace").mkdir()
    if request.param == "its palace":
        shutil.copy(MISREAD / "ledger.sqlite3", tmp_path / "palace")
    with project.palace(palace=tmp_path / "palace", wing="shop") as opened:
        opened.sync()
        yield opened


def test_old_ids_name_the_items_as_they_are_now_read(palace):
    assert palace.show(RUN_TOGETHER).text == "**D-01:** Money is stored as whole cents."
    assert palace.show(HYPHENATED).text == "**D-01:** E-mail goes out at night."
    assert "订单编号" in palace.show(IN_GBK).text


def test_old_rulings_hold_for_the_decision_that_they_were_about(palace):
    assert [palace.why(f"1 D-0{number}").status for number in (1, 2, 3)] == ["superseded", "standing", "standing"]
    assert palace.why("2 D-01").status == "amended"


def test_nothing_forgotten_comes_back(palace):
    hits = palace.search("founder flat depot 仓库的后门 night porter spare van uninsured", history=True, limit=50)
    said = " ".join([*texts(hits), palace.recall(5, write=False).text, *(fact.object for fact in palace.facts())])
    assert "at night" in said
    assert [word for word in ("depot", "后门", "porter", "uninsured") if word in said] == []
