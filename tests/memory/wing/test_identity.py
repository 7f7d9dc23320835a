"""One project has one wing wherever it is seen from, and no other project has it unasked."""

import json
import shutil

import pytest
from kit import Checkout
from palace_kit import PASSWORD, call, files_holding, found, sizes, sync

from phasemem import Palace
from phasemem.checkout.repository import normalised_remote

NOTE = "Refunds need approval"
REMOTE = "https://git.invalid/acme/shop.git"


@pytest.fixture
def shop(project):
    project.phase("01-invoices", "Invoices are numbered per tenant")
    return project


def remember(checkout):
    sync(checkout)
    call(checkout, "save", NOTE)


def knows(checkout, **settings):
    return NOTE in found(checkout, "refunds", settings=settings)


def worktree(shop, target):
    shop.git("worktree", "add", target)


def clone(shop, target):
    shop.git("clone", shop.root, target)


def clone_without_remote(shop, target):
    clone(shop, target)
    Checkout(target).git("remote", "remove", "origin")


def shallow_clone(shop, target):
    shop.git("clone", "--depth=1", shop.root.as_uri(), target)


def shallow_clone_of_the_remote(shop, target):
    shallow_clone(shop, target)
    Checkout(target).git("remote", "set-url", "origin", "git@git.invalid:Acme/shop")


def symlink(shop, target):
    target.symlink_to(shop.root)


def move(shop, target):
    shop.root.rename(target)


@pytest.mark.parametrize(
    "make", [worktree, clone, clone_without_remote, shallow_clone, shallow_clone_of_the_remote, symlink, move]
)
def test_another_checkout_shares_the_wing_and_adds_nothing(shop, tmp_path, make):
    shop.commit()
    shop.commit("more")
    shop.git("remote", "add", "origin", REMOTE)
    remember(shop)
    before = sizes()
    make(shop, tmp_path / "elsewhere")
    other = Checkout(tmp_path / "elsewhere")
    assert (sync(other), sizes(), knows(other)) == ({"unchanged": 1}, before, True)


def test_a_subfolder_is_the_same_project(shop):
    remember(shop)
    with Palace(shop.planning / "phases") as palace:
        assert (palace.status().wing, palace.status().drawers) == ("shop", 2)


def test_a_worktree_that_comes_first_takes_the_repositorys_name(shop, tmp_path):
    shop.commit()
    worktree(shop, tmp_path / "feature")
    remember(Checkout(tmp_path / "feature"))
    assert (call(shop, "status").wing, knows(shop)) == ("shop", True)


def test_a_later_git_init_keeps_the_memory_and_passes_it_to_clones(shop, tmp_path):
    remember(shop)
    shop.commit()
    assert knows(shop)
    clone_without_remote(shop, tmp_path / "copy")
    assert knows(Checkout(tmp_path / "copy"))


def test_a_folder_without_git_keeps_its_memory_when_moved(shop, tmp_path):
    remember(shop)
    move(shop, tmp_path / "renamed")
    assert knows(Checkout(tmp_path / "renamed"))


def test_rewriting_the_first_commit_keeps_the_memory(shop):
    shop.commit()
    remember(shop)
    shutil.rmtree(shop.root / ".git")
    shop.commit("afresh")
    assert knows(shop)


@pytest.mark.parametrize("with_git", [False, True])
@pytest.mark.parametrize("settings", ["{}", '{"project_code": "SHOP"}', '{"phasemem": {"wing": "shop"}}'])
def test_an_unrelated_project_with_the_same_name_has_its_own_wing(shop, tmp_path, with_git, settings):
    other = Checkout(tmp_path / "other" / "shop")
    other.phase("01-invoices", "Invoices are numbered per tenant")
    for checkout in (shop, other):
        checkout.write("config.json", settings)
        if with_git:
            checkout.commit()
    remember(shop)
    assert (knows(other), knows(other), knows(shop), sizes()["wings"]) == (False, False, True, 2)
    assert NOTE in found(other, "refunds", all_wings=True)


def test_an_unrelated_repository_in_the_old_place_inherits_nothing(shop):
    shop.commit()
    remember(shop)
    shutil.rmtree(shop.root)
    newcomer = Checkout(shop.root)
    newcomer.phase("01-maps", "Tiles are cached")
    newcomer.commit("another project")
    assert (knows(newcomer), found(newcomer, "invoices")) == (False, "")


def test_two_projects_in_one_repository_are_two_wings(shop):
    inner = Checkout(shop.root / "admin")
    shop.commit()
    remember(shop)
    assert (knows(inner), call(inner, "status").wing) == (False, "admin")


def test_a_config_only_asks_for_a_wing_and_init_joins_it(shop, tmp_path):
    remember(shop)
    other = Checkout(tmp_path / "till").configure(wing="shop")
    assert not knows(other) and "phasemem init --wing shop" in call(other, "status").notes[0]
    assert knows(other, wing="shop") and not knows(other)
    assert call(other, "init").wing == "shop"
    assert knows(other)


def test_the_environment_is_the_users_word(shop, tmp_path, monkeypatch):
    remember(shop)
    monkeypatch.setenv("PHASEMEM_WING", "shop")
    assert knows(Checkout(tmp_path / "till"))


def test_a_new_project_code_renames_the_wing_and_keeps_its_memory(shop):
    remember(shop)
    shop.write("config.json", json.dumps({"project_code": "SHP"}))
    assert (knows(shop), call(shop, "status").wing) == (True, "SHP")
    assert call(shop, "status", settings={"wing": "billing"}).wing == "billing"


def test_a_remotes_password_is_not_stored(shop, home):
    shop.commit()
    shop.git("remote", "add", "origin", REMOTE.replace("//", f"//ci:{PASSWORD}@"))
    remember(shop)
    assert files_holding("git.invalid/acme/shop", home) and not files_holding(PASSWORD, home)


@pytest.mark.parametrize(
    "address", [REMOTE, "git@git.invalid:acme/shop.git", "ssh://git@Git.invalid:22/Acme/shop/", f"{REMOTE}?x=1"]
)
def test_every_spelling_of_a_remote_is_one_remote(address):
    assert normalised_remote(address) == "git.invalid/acme/shop"
