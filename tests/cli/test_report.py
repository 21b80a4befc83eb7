"""The terminal report of a run, and of a saved record."""
import json
import os
import shutil
import subprocess

from support import TOP, CommandTest

DATA = TOP / "tests" / "cli" / "data"
STORED = DATA / "format1.json"  # never regenerate it: every later release must read it


class LiveReport(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copy(DATA / "lesson.cu", self.folder)

    def test_a_saved_record_prints_what_the_run_printed(self):
        done, record = self.record("--profile", "--check", "lesson.cu", status=66)
        (self.folder / "lesson.cu").unlink()
        self.assertEqual(self.cusim("report", "record.json").stdout, done.stderr)
        self.assertRegex(done.stderr, r"\Acusim: profile on the h100.*checked on hardware.*\n\n"
                                      r"lesson.cu:11 reads tile\[\]\[\] with a stride of 32 words")
        self.assertRegex(done.stderr, r"lesson.cu:28 makes 64 tiny host-to-device copies")
        self.assertRegex(done.stderr, r"lesson.cu:36 allocates 4 B of managed .* ping-pong")
        self.assertRegex(done.stderr, r"lesson.cu:25: warning: .* \[leak\]\n +25 \| cudaMalloc")
        self.assertNotIn("went unchecked", done.stderr)
        self.assertEqual([(kernel["kernel"], kernel["launches"], kernel["location"]["line"])
                          for kernel in record["kernels"]],
                         [("transpose<0>", 1, 31), ("transpose<1>", 1, 32), ("every_other", 1, 33),
                          ("count", 4, 39)])

    def test_a_grader_sets_limits_and_suppressions(self):
        done, record = self.record(
            "--check", "--suppressions", DATA / "version1.suppressions", "lesson.cu",
            "--limit", "transpose:bank-conflicts<=0", "--limit", "gld_transactions<=512", status=66)
        self.assertEqual([(finding["kind"], [place["line"] for place in finding["locations"]])
                          for finding in record["findings"]], [("limit", [11, 31])])
        self.assertIn("transpose<0>: bank conflicts 3,968, where the limit is at most 0",
                      done.stderr)
        self.assertIn("1 error, 2 suppressed", done.stderr)

    def test_a_helper_in_a_header_is_traced_to_its_callers(self):
        self.write("helper.cuh", """
            inline int *ints(int count) {
                int *pointer = nullptr;
                cudaMalloc(&pointer, count * sizeof(int));
                return pointer;
            }
            """)
        self.write("leaks.cu", """
            #include "helper.cuh"
            int main() {
                ints(1);
                cudaFree(ints(2));
                ints(3);
            }
            """)
        _, record = self.record("--fail-on", "leak", "leaks.cu", status=66)
        self.assertEqual([[(place["file"], place["line"]) for place in finding["locations"]]
                          for finding in record["findings"]],
                         [[("helper.cuh", 3), ("leaks.cu", line)] for line in (3, 5)])


class SavedReport(CommandTest):
    def test_a_record_of_format_1_still_opens(self):
        report = self.cusim("report", STORED).stdout
        self.assertIn("all 32 lanes hit bank 0", report)
        self.assertRegex(report, r"transpose<0> +512 \(100 %\) +512 \(100 %\) +3,968\n")
        self.assertRegex(report, r"lesson.cu:19:12: error: .* \[race\]\n +19 \| \*total \+= 1;")
        self.assertRegex(self.cusim("report", "--all", STORED).stdout,
                         r"4,096 +l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum +"
                         r"shared_load_transactions")

    def test_only_the_fields_of_the_contract_are_needed(self):
        record = {"format": 1,
                  "findings": [{"kind": "race", "locations": [{"file": "a.cu", "line": 3}]}],
                  "launches": [{"kernel": "copy", "metrics": {
                      "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum": 2048}}]}
        report = self.cusim("report", "-", stdin=json.dumps(record)).stdout
        self.assertRegex(report, r"copy +2,048")
        self.assertIn("a.cu:3: error", report)

    def test_a_profile_says_what_it_did_not_check(self):
        record = {**json.loads(STORED.read_text()), "checks": "bounds", "rules": "documented"}
        report = " ".join(self.cusim("report", "-", stdin=json.dumps(record)).stdout.split())
        self.assertIn("vendor's documents and were not checked on hardware", report)
        self.assertIn("Races and uninitialised data went unchecked", report)

    def test_it_says_that_the_clock_is_modelled(self):
        record = '{"format": 1, "launches": [], "findings": [], "clock_read": true}'
        self.assertRegex(self.cusim("report", "-", stdin=record).stdout,
                         r"no findings.*\ncusim: note: The times that the program reads")

    def test_a_record_as_windows_saves_it(self):
        text = json.dumps(json.loads(STORED.read_text()), indent=1).replace("\n", "\r\n")
        for encoding in ("utf-8-sig", "utf-16"):
            saved = self.write("saved.json", text.encode(encoding))
            self.assertEqual(self.cusim("report", saved).stdout,
                             self.cusim("report", STORED).stdout)

    def test_a_record_whose_numbers_have_all_become_floats(self):
        text = json.dumps(json.loads(STORED.read_text(), parse_int=float))
        self.assertEqual(self.cusim("report", "-", stdin=text).stdout,
                         self.cusim("report", STORED).stdout)

    def test_a_record_is_rewritten_whole(self):
        self.cusim("report", STORED, "--json", "copy.json")
        self.assertEqual(json.loads((self.folder / "copy.json").read_text()),
                         json.loads(STORED.read_text()))

    def test_colour_is_for_terminals(self):
        def on_terminal(**settings):
            ours, theirs = self.open_terminal()
            with subprocess.Popen(["cusim", "report", STORED], stdout=theirs,
                                  env={**os.environ, "TERM": "xterm", **settings}) as command:
                os.close(theirs)
                first = os.read(ours, 64)
                command.kill()
            os.close(ours)
            return first
        self.assertIn(b"\033[", on_terminal(NO_COLOR=""))
        self.assertNotIn(b"\033", on_terminal(NO_COLOR="1"))
        self.assertNotIn("\033", self.cusim("report", STORED).stdout)

    def test_what_is_no_record_is_refused(self):
        for content, phrase in [(STORED.read_bytes()[:500], "bad.json:1: this is not a cusim"),
                                (STORED.read_bytes()[:-500] + b"]}\n", "this is not a cusim"),
                                ('{"format": 2}', "format 2, and this cusim reads format 1"),
                                ('{"format": "1"}', "not a whole number"),
                                ("[]", 'no "format"'), ('{"format": 1}', "is damaged")]:
            self.write("bad.json", content)
            self.assert_refused(self.cusim("report", "bad.json", status=None), phrase)
        self.assert_refused(self.cusim("report", STORED, STORED, status=None), "cusim explore")
        self.assert_refused(self.cusim("report", "--html", "bad.json", "bad.json", status=None),
                            "would be overwritten")

    def test_the_parts_of_a_search_are_merged(self):
        for first, total in ((0, 2), (4, 1)):
            outcome = {"key": str(total), "count": 4, "seed": first, "status": 0,
                       "output": f"start\ntotal {total}\n", "command": f"cusim run --seed {first}"}
            self.write(f"{first}.json", json.dumps({
                "format": 1, "launches": [], "findings": [],
                "exploration": {"seeds": [[first, first + 3]], "outcomes": [outcome]}}))
        report = self.cusim("report", "4.json", "0.json").stdout
        self.assertIn("8 schedules (seeds 0..7) gave 2 distinct outcomes", report)
        self.assertIn("4 of 8 runs, exit status 0\n  | total 1\n  replay: cusim run --seed 4",
                      report)
        self.cusim("report", "0.json", "4.json", "--json", "all.json")
        self.assertEqual(self.cusim("report", "all.json").stdout, report)
        self.assert_refused(self.cusim("report", "all.json", "4.json", status=None),
                            "4.json: seed 4 is in two records")
