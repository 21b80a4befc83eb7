"""What cusim 0.1.0 wrote and accepted opens whole.

That release made the records in data/released from the other files there. Never make them again.

    cusim run --check --seed 3 --suppressions rules.suppressions --compare counters.csv \
        --limit 'stride:bank-conflicts<=0' --json run.json everything.cu
    cusim explore --seeds 0..5 --suppressions rules.suppressions --json search-a.json everything.cu

and search-b.json likewise with seeds 6..11.
"""
import json
import re
import shutil

from support import TOP, CommandTest

RELEASED = TOP / "tests" / "cli" / "data" / "released"


def stored(name):
    return json.loads((RELEASED / name).read_text(encoding="utf-8"))


def texts_under(value, *keys):
    """Every string that one of the keys holds, at any depth."""
    if isinstance(value, dict):
        own = [value[key] for key in keys if isinstance(value.get(key), str)]
        return own + texts_under(list(value.values()), *keys)
    if isinstance(value, list):
        return [text for each in value for text in texts_under(each, *keys)]
    return []


def places(record):
    return [(finding["kind"], finding["severity"], finding["locations"][0]["line"])
            for finding in record["findings"]]


class Released(CommandTest):
    def report(self, *words):
        return " ".join(self.cusim("report", "--all", *words).stdout.split())

    def assert_tells(self, report, texts, at_least):
        self.assertGreaterEqual(len(texts), at_least)
        self.assertEqual([text for text in texts if " ".join(text.split()) not in report], [])

    def test_the_report_tells_all_that_the_record_holds(self):
        record, report = stored("run.json"), self.report(RELEASED / "run.json")
        findings = record["findings"]
        self.assert_tells(report, texts_under(findings, "kind", "message", "cure", "role"), 25)
        self.assert_tells(report, [record["sources"][place["file"]][str(place["line"])]
                                   for finding in findings for place in finding["locations"]], 10)
        self.assert_tells(report, texts_under(record["kernels"], "kernel", "explanation", "cure"),
                          10)
        self.assert_tells(report, [name for kernel in record["kernels"]
                                   for name, value in kernel["metrics"].items() if value], 70)
        self.assert_tells(report, texts_under(record["comparison"], "name", "export"), 3)
        self.assert_tells(report, [*record["notes"], "upload ↑", "tally", "16 tiny host-to-device",
                                   "Had they taken turns, it would be 2.",
                                   "1 of 2 counters differs",
                                   "4 errors and 2 warnings, 4 suppressed (--seed 3)"], 7)

    def test_a_copy_and_a_page_lose_no_field(self):
        for name in ("run.json", "search-a.json"):
            self.cusim("report", RELEASED / name, "--json", "copy.json", "--html", "page.html")
            record = stored(name)
            copy = json.loads((self.folder / "copy.json").read_bytes())
            self.assertEqual({field: copy[field] for field in record}, record)
            page = (self.folder / "page.html").read_text(encoding="utf-8")
            data = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
            del record["launches"]  # the page draws their sums
            self.assertEqual({field: data[field] for field in record}, record)

    def test_its_counters_can_be_compared_again(self):
        self.cusim("compare", RELEASED / "run.json", RELEASED / "counters.csv", "--json",
                   "new.json", status=1)
        old = stored("run.json")["comparison"]
        new = json.loads((self.folder / "new.json").read_bytes())["comparison"]
        self.assertEqual(*([(row["metric"], row["cusim"], row["verdict"])
                            for row in comparison["kernels"][0]["rows"]]
                           for comparison in (old, new)))

    def test_the_parts_of_its_search_merge(self):
        parts = [RELEASED / "search-a.json", RELEASED / "search-b.json"]
        report = self.report(*parts)
        self.assertIn("12 schedules (seeds 0..11) gave 2 distinct outcomes", report)
        texts = texts_under(stored("search-a.json"), "command", "output", "message")
        self.assert_tells(report, texts, 9)

    def test_its_suppressions_hide_the_same_findings(self):
        shutil.copytree(RELEASED, self.folder, dirs_exist_ok=True)
        record = self.record("--check", "--seed", 3, "--suppressions", "rules.suppressions",
                             "--limit", "stride:bank-conflicts<=0", "everything.cu", status=66)[1]
        old = stored("run.json")
        self.assertEqual((places(record), record["suppressed"]), (places(old), old["suppressed"]))
        self.assertEqual({entry["rule"] for entry in record["suppressions"]},
                         {"race:./everything.cu:14", "leak : everything.cu :37",
                          "*:vendor/scan one.cuh"})
        self.assertLessEqual(set(old) - {"comparison"}, set(record))
