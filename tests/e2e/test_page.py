"""-o html, in a real browser."""

import json

import made_up
import pytest
from browser import Browser
from rig import ROOT, refusal

MARKUP = "</script><img src=x onerror=alert(1)><!--&amp;"


@pytest.fixture
def browser(rig):
    made = Browser(rig)
    yield made
    assert made.value("document.querySelectorAll('img').length") == 0
    assert not made.value("/NaN|undefined|Infinity/.test(document.querySelector('main').innerHTML)")
    assert made.troubles() == []


def page_of(rig, lines):
    rig.out("dtop", "--replay=-", "-o", "html", "--out=page.html", input="".join(lines))
    return rig.dir / "page.html"


def eventful():
    """Markup in every name, and a coarse and a missing stretch."""
    header, *readings = [
        x.replace('"server"', json.dumps(MARKUP)) for x in made_up.recording(8, 40)
    ]
    start = {"time": made_up.START + 2}
    who = [{"kind": "task", "name": MARKUP, "cpu_s": 1, "us": 900}]
    events = [
        {"type": "phase", "name": MARKUP, "elapsed": 30, "cpu_s": 1, "who": who} | start,
        {"type": "spike", "cpu": 1, "length_us": 900, "causes": who} | start,
    ]
    readings[25:30] = [x.replace('"ok"', '"coarse"') for x in readings[25:30]]
    for index in range(35, 40):
        reading = json.loads(readings[index])
        rows = [{"cpu": cpu, "state": "none"} for cpu in range(8)]
        readings[index] = json.dumps(reading | {"all": rows[0], "cpus": rows, "who": []}) + "\n"
    header = json.dumps(json.loads(header) | {"host": MARKUP}) + "\n"
    return [header, *readings[:33], *(json.dumps(x) + "\n" for x in events), *readings[33:]]


def test_names_stay_text_and_hovering_gives_values(rig, browser):
    browser.open(page_of(rig, eventful()))
    assert browser.value("document.body.innerText").count(MARKUP) >= 6
    assert all(word in browser.hover(0, 0.3) for word in (MARKUP, "util 1", "%", " s to "))
    assert "coarse" in browser.hover(0, 0.68) and "no reading" in browser.hover(0, 0.94)
    assert "CPU 0: " in browser.hover(1, 0.3, 0.1) and MARKUP in browser.hover(2)
    legends = browser.value("document.querySelector('.legend').innerText")
    assert "coarse" in legends and "missing" in legends


def test_phone_dark_mode_and_print(rig, browser):
    def brightness(media, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.call("Emulation.setEmulatedMedia", media=media, features=features)
        return browser.value("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")

    browser.open(page_of(rig, eventful()), width=360)
    assert browser.value("document.documentElement.scrollWidth") <= 360
    assert brightness("screen", "dark") < 50 < 200 < brightness("screen", "light")
    assert brightness("print", "dark") == 255


def test_thinning_keeps_a_peak(rig, browser):
    browser.open(page_of(rig, made_up.recording(8, 9000)))
    assert browser.value("BINS.length") <= 1024
    assert browser.value("largest(TIMELINE.lanes[1].peaks)") == 100
    assert browser.value("BINS[0].peak - BINS[0].util") > 8


def test_live_run_has_every_part(running, browser):
    running.load(20_000, 2000)
    running.out("dtop", "-o", "html", "--out=page.html", 0.1, 5)
    browser.open(running.dir / "page.html")
    text = browser.value("document.body.innerText")
    parts = ["Utilization", "Each CPU", "Who had the time", "Gaps", "worst spikes", "calibration"]
    assert all(part in text for part in [*parts, "load"])


def test_oldest_output_makes_a_page(rig, browser):
    browser.open(page_of(rig, (ROOT / "tests/fixtures/output-1.0.1.jsonl").read_text()))
    assert "util" in browser.hover(0)


def test_commands_with_a_sweep(running, browser):
    words = ["-L", "n=1..3", "--label", MARKUP, "-r3", "--", "sleep", "0.0{n}"]
    running.out("dtop", "-o", "html", "--out=page.html", *words)
    browser.open(running.dir / "page.html")
    text = browser.value("document.body.innerText")
    assert all(part in text for part in [MARKUP, "Cost against n", "Who did the work"])
    assert f"{MARKUP} n=2" in browser.hover(0) and "nearest sample" in browser.hover(1)


def test_run_without_a_reading_keeps_the_old_page(running):
    (running.dir / "page.html").write_text("old")
    words = ["timeout", "--preserve-status", 0.7, "dtop", "-o", "html", "--out=page.html", 60]
    result = running.run(*words)
    assert result.returncode == 1 and "before a first reading" in result.stderr
    assert (running.dir / "page.html").read_text() == "old"
    assert "commands" in refusal(running.run("dtop", "-o", "markdown"), 2)
