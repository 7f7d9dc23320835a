import runpy

from kit import REPOSITORY


def test_generated_files_match_the_settings():
    generated = runpy.run_path(str(REPOSITORY / "scripts" / "generate.py"))["generated"]()
    assert generated
    for path, text in generated.items():
        assert path.read_text(encoding="utf-8") == text, f"{path.name} has drifted; run make docs"
