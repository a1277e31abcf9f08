"""The package, and that help, man pages, completion and the example say the same."""

import re

import pytest
from rig import ROOT

DEB = ROOT / "dtop.deb"
PROGRAMS = ["dtop", "dtop-report", "dtop-launch"]


def help_options(rig, program):
    text = rig.out(program, "--help")
    assert max(map(len, text.splitlines())) <= 80
    return set(re.findall(r"^  (?:(-\w), |    )(--[\w-]+)", text, re.M))


def man_tags(page, section):
    text = (ROOT / "docs/man" / page).read_text().replace("\\-", "-")
    return re.findall(r"^\.TP\n(.*)", text.split(f".SH {section}\n")[1].split(".SH")[0], re.M)


def man_options(page):
    pattern = r'\.B\w? (?:(-\w) ", " )?(--[\w-]+)'
    return {re.match(pattern, tag).groups("") for tag in man_tags(page, "OPTIONS")}


@pytest.mark.parametrize("program", PROGRAMS)
def test_help_man_page_and_completion_agree(rig, program):
    options = help_options(rig, program)
    inherited = man_options("dtop-report.1") if program == "dtop" else set()
    assert options == man_options(f"{program}.1") | inherited

    def complete(line):
        script = f"""source /usr/share/bash-completion/bash_completion
            source {ROOT}/packaging/completion.bash
            COMP_LINE='{line}'; COMP_POINT=${{#COMP_LINE}}; COMP_WORDS=({line}{" ''" * line.endswith(" ")})
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _dtop {program}; echo "${{COMPREPLY[*]}}" """
        return rig.out("bash", "-c", script).split()

    assert set(complete(f"{program} --")) == {name for _, name in options}
    for name in {"--output", "--basis", "--mode", "--by", "--who-by"} & {x for _, x in options}:
        assert (
            "|".join(complete(f"{program} {name} "))
            == rig.run(program, name, "?").stderr.split()[-1]
        )


def test_settings_page_example_and_parser_agree(rig):
    example = re.findall(r"^#((\w+) = .*)", (ROOT / "config/dtop.conf").read_text(), re.M)
    accepted = set()
    for name in {x[2:].replace("-", "_") for p in PROGRAMS for _, x in help_options(rig, p)}:
        (rig.dir / "try.conf").write_text(f"{name} = {{}};")
        if "unknown key" not in rig.run("dtop-launch", "--config=try.conf", "--status").stderr:
            accepted.add(name)
    assert accepted == {key for _, key in example}
    assert accepted == {tag.split()[1] for tag in man_tags("dtop.conf.5", "KEYS")}
    for line, _ in example:
        (rig.dir / "try.conf").write_text(line)
        result = rig.run("dtop-launch", "--config=try.conf", "--status", "-N", rig.name)
        assert "no burners" in result.stderr


def test_man_pages_are_well_formed(rig):
    assert rig.out("mandoc", "-Tlint", "-Wwarning", *(ROOT / "docs/man").iterdir()) == ""


def test_lintian_finds_no_error(rig):
    result = rig.run("lintian", "--fail-on", "error", DEB)
    assert result.returncode == 0, result.stdout


def test_package_is_hardened_and_runs(rig):
    rig.out("dpkg-deb", "-x", DEB, "tree")
    assert rig.out("dpkg-deb", "-f", DEB, "Version").split() == rig.out("dtop", "-V").split()[1:]
    assert "libconfig" in rig.out("dpkg-deb", "-f", DEB, "Depends")
    for program in PROGRAMS:
        path = rig.dir / "tree/usr/bin" / program
        assert path.stat().st_mode & 0o7777 == 0o755
        facts = rig.out("readelf", "-Wdl", "--dyn-syms", path)
        assert all(
            x in facts for x in ("PIE", "NOW", "GNU_RELRO", "__stack_chk_fail", "printf_chk")
        )
    env = rig.env | {"PATH": ""}
    assert "util" in rig.out(rig.dir / "tree/usr/bin/dtop", "-si", 0.1, env=env)
