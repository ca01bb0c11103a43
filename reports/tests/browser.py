#!/usr/bin/python3
"""Checks real reports with programs other than arbcheck: a schema validator and a browser.

Usage: browser.py ARBCHECK. It needs jsonschema, selenium, chromium and chromedriver.
"""
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "reports/report.schema.json").read_text())
MARKUP = '<img src=x onerror="alert(1)">'
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def arbcheck(status, *arguments):
    result = subprocess.run([sys.argv[1], *arguments], stdout=subprocess.DEVNULL)
    assert result.returncode == status, f"{arguments} ended with {result.returncode}"


def write_reports(folder):
    log = folder / "log.jsonl"
    events = [("request", "radio"), ("grant", "radio"), ("request", MARKUP), ("grant", MARKUP)]
    log.write_text("".join(json.dumps({"event": e, "process": p, "resource": "bus"}) + "\n" for e, p in events))
    runs = {
        "sound": (0, "check", ROOT / "examples/c/sound.c", "--steps", "20000"),
        "faulty": (1, "check", ROOT / "examples/c/faulty.c", "--steps", "20000", "--seed", "1"),
        "log": (1, "monitor", log),
    }
    for name, run in runs.items():
        arbcheck(*run, "--json", folder / f"{name}.json", "--html", folder / f"{name}.html")
        jsonschema.validate(json.loads((folder / f"{name}.json").read_text()), SCHEMA)
    arbcheck(1, "report", folder / "sound.json", folder / "faulty.json", "--html", folder / "both.html")


def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in ["--headless", "--disable-gpu", "--no-first-run", *OFFLINE, *as_root]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def read_reports(page, folder):
    page.get((folder / "faulty.html").as_uri())
    heading, diagram = (page.find_element(By.CSS_SELECTOR, f"#finding-1 > {it}") for it in ["summary", ".sequence"])
    heading.click()
    assert not diagram.is_displayed(), "a finding folds"
    heading.click()
    assert diagram.is_displayed() and "arbiter" in diagram.text, "a finding expands"

    page.get((folder / "log.html").as_uri())
    assert MARKUP in page.find_element(By.CSS_SELECTOR, ".lanes").text, "a name stays text"

    phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    for file in folder.glob("*.html"):
        page.get(file.as_uri())
        assert page.execute_script("return document.documentElement.scrollWidth") <= 390, f"{file.name} fits a phone"
    messages = page.get_log("browser")
    assert not messages, messages


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, browser() as page:
        write_reports(Path(name))
        read_reports(page, Path(name))
    print("the reports match the schema, and read well in a browser")
