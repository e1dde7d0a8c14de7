<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="judgebench" tests="1" skipped="0" failures="0" errors="0">
    <testcase classname="judgebench.compare" name="elk: pass_k">
      <system-out>The gate passed: 4 of 18 cases passed; 14 failed. pass^3 of elk is 0.0% [0.0%, 39.0%], and the floor is 0.0%.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="judgebench cases" tests="18" skipped="0" failures="14" errors="0">
    <testcase classname="judgebench.cases" name="t0">
      <failure message="× right: Checked.">× right: Checked.</failure>
      <system-out>× right: Checked.</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t0 #2">
      <failure message="× right: Checked.">× right: Checked.
× is_true: The file says: solved = False</failure>
      <system-out>× right: Checked.
× is_true: The file says: solved = False</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t0 #3">
      <system-out />
    </testcase>
    <testcase classname="judgebench.cases" name="t1">
      <failure message="× clear: Read.">× clear: Read.</failure>
      <system-out>× clear: Read.</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t1 #2">
      <failure message="× is_true: The file says: solved = False">× is_true: The file says: solved = False</failure>
      <system-out>× is_true: The file says: solved = False</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t1 #3">
      <system-out />
    </testcase>
    <testcase classname="judgebench.cases" name="t2">
      <failure message="× clear: Read.">× clear: Read.</failure>
      <system-out>× clear: Read.</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t2 #2">
      <failure message="× right: Checked.">× right: Checked.
× is_true: The file says: solved = False</failure>
      <system-out>× right: Checked.
× is_true: The file says: solved = False</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t2 #3">
      <failure message="× clear: Read.">× clear: Read.</failure>
      <system-out>× clear: Read.</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t3">
      <system-out />
    </testcase>
    <testcase classname="judgebench.cases" name="t3 #2">
      <failure message="× clear: Read.">× clear: Read.
× is_true: The file says: solved = False</failure>
      <system-out>× clear: Read.
× is_true: The file says: solved = False</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t3 #3">
      <failure message="× clear: Read.">× clear: Read.</failure>
      <system-out>× clear: Read.</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t4">
      <failure message="× clear: Read.">× clear: Read.</failure>
      <system-out>× clear: Read.</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t4 #2">
      <failure message="× right: Checked.">× right: Checked.</failure>
      <system-out>× right: Checked.</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t4 #3">
      <failure message="× right: Checked.">× right: Checked.</failure>
      <system-out>× right: Checked.</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t5">
      <failure message="× clear: Read.">× clear: Read.</failure>
      <system-out>× clear: Read.</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="t5 #2">
      <system-out />
    </testcase>
    <testcase classname="judgebench.cases" name="t5 #3">
      <failure message="× right: Checked.">× right: Checked.</failure>
      <system-out>× right: Checked.</system-out>
    </testcase>
  </testsuite>
</testsuites>
