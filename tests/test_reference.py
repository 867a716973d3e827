import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from PIL import Image

import facetide
from facetide.cli.verbs import app

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
each_page = pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)


def examples(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL))


def links(page):
    return [link for link in re.findall(r"\]\((.+?)\)", PAGES[page]) if "://" not in link]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_reference_is_current():
    for page, text in runpy.run_path(str(ROOT / "docs/make_reference.py"))["pages"]().items():
        assert PAGES[page] == text, "Run `uv run python docs/make_reference.py`."


@pytest.mark.parametrize("name", facetide.__all__)
def test_each_public_name_has_a_docstring_of_its_own(name):
    assert not getattr(facetide, name).__doc__.startswith(f"{name}(")  # as a dataclass makes up


@each_page
def test_links_lead_to_files_and_headings(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_page_and_picture_is_linked():
    linked = {(page.parent / link.partition("#")[0]).resolve() for page in PAGES for link in links(page)}
    assert {*ROOT.glob("docs/*.md"), *ROOT.glob("docs/images/*")} <= linked


def test_the_code_names_only_pages_that_exist():
    for source in [*ROOT.glob("src/**/*.py"), *ROOT.glob("benchmarks/**/*.py")]:
        for name in re.findall(r"docs/[\w-]+\.md", source.read_text(encoding="utf-8")):
            assert ROOT / name in PAGES, source


def test_the_commands_that_need_a_users_own_files_have_known_verbs_and_options():
    lines = re.findall(r"^    facetide (.+)", "".join(PAGES[page] for page in PAGES if page.stem != "commands"), re.M)
    assert lines
    for verb, *arguments in (shlex.split(line, comments=True) for line in lines):
        app.commands[verb].parse_args(click.Context(app.commands[verb]), arguments)


@pytest.mark.parametrize("page", [page for page in sorted(PAGES) if examples(page, "sh")], ids=lambda page: page.name)
def test_the_shell_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch, capsys, film, woman):
    monkeypatch.chdir(tmp_path)
    if page.name == "README.md":  # its examples are about the reader's own files
        Image.fromarray(woman()).save("photo.jpg")
        film(Path("clip.mp4"), [woman()] * 3, codec="libx264", pix_fmt="yuv420p")
    for line in examples(page, "sh").replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "facetide" and arguments != ["studio"]:
            assert not app.main(arguments, standalone_mode=False), line
            assert capsys.readouterr().out, line
        elif program in ("python", "printf"):
            subprocess.run(re.sub("^python", shlex.quote(sys.executable), line), shell=True, check=True)
        else:
            assert program in ("uv", "facetide"), line


def test_the_python_examples_run(tmp_path, monkeypatch, woman):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(woman()).save("photo.jpg")
    names = {}
    exec(examples(ROOT / "README.md", "python"), names)
    exec(examples(ROOT / "docs/scripting.md", "python"), names)
    assert list(names["arrays"]) == ["0", "50", "100"]
    assert {"at-17.png", "at-70.png", "head.glb", "poster.pdf", "forty.png"} <= {
        path.name for path in tmp_path.iterdir()
    }
