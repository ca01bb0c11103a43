#!/usr/bin/python3
"""Checks real reports with programs other than arbcheck: a schema validator, an XML parser and a browser.

Usage: browser.py ARBCHECK. It needs jsonschema, selenium, chromium and chromedriver.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "reports/report.schema.json").read_text())
MARKUP = '<img src=x onerror="alert(1)">'
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}


def arbcheck(status: int, *arguments: str | Path) -> None:
    result = subprocess.run([sys.argv[1], *arguments], stdout=subprocess.DEVNULL, check=False)
    assert result.returncode == status, f"{arguments} ended with {result.returncode}"


def write_reports(folder: Path) -> None:
    log = folder / "log.jsonl"
    events = [("request", "radio"), ("grant", "radio"), ("request", MARKUP), ("grant", MARKUP)]
    lines = [{"time": at, "event": event, "process": who, "resource": "bus"} for at, (event, who) in enumerate(events)]
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    runs: dict[str, tuple[int, list[str | Path]]] = {
        "sound": (0, ["check", ROOT / "examples/c/sound.c", "--steps", "20000"]),
        "faulty": (1, ["check", ROOT / "examples/c/faulty.c", "--steps", "20000", "--seed", "1"]),
        "log": (1, ["monitor", log]),
    }
    for name, (status, command) in runs.items():
        data, page, junit = (folder / f"{name}.{extension}" for extension in ["json", "html", "xml"])
        arbcheck(status, *command, "--json", data, "--html", page, "--junit", junit)
        jsonschema.validate(json.loads(data.read_text()), SCHEMA)
        assert bool(ElementTree.parse(junit).findall(".//testcase/failure")) == bool(status)
    arbcheck(1, "report", folder / "sound.json", folder / "faulty.json", "--html", folder / "both.html")


def browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = "/usr/bin/chromium"
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in ["--headless", "--disable-gpu", "--no-first-run", *OFFLINE, *as_root]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)


def read_reports(page: webdriver.Chrome, folder: Path) -> None:
    page.get((folder / "faulty.html").as_uri())
    heading, diagram = (page.find_element(By.CSS_SELECTOR, f"#finding-1 > {it}") for it in ["summary", ".sequence"])
    heading.click()
    assert not diagram.is_displayed(), "a finding folds"
    heading.click()
    assert diagram.is_displayed() and "arbiter" in diagram.text, "a finding expands"

    page.get((folder / "log.html").as_uri())
    assert MARKUP in page.find_element(By.CSS_SELECTOR, ".lanes").text, "a name stays text"

    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
    for file in folder.glob("*.html"):
        page.get(file.as_uri())
        width = page.execute_script("return document.documentElement.scrollWidth")
        assert width <= PHONE["width"], f"{file.name} fits a phone"
    messages = page.get_log("browser")
    assert not messages, messages


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, browser() as chromium:
        write_reports(Path(scratch))
        read_reports(chromium, Path(scratch))
    print("the reports match the schema, and read well in a browser")
