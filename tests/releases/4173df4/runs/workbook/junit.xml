<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="judgebench" tests="2" skipped="0" failures="0" errors="0">
    <testcase classname="judgebench.compare" name="cases: case_pass_rate">
      <system-out>The gate passed: 4 of 4 cases passed. Case pass rate of cases is 100.0%, and the floor is 25.0%.</system-out>
    </testcase>
    <testcase classname="judgebench.compare" name="cases: critical">
      <system-out>The gate passed: cases passes all 1 critical case(s).</system-out>
    </testcase>
  </testsuite>
  <testsuite name="judgebench cases" tests="4" skipped="0" failures="0" errors="0">
    <testcase classname="judgebench.cases" name="TC-0">
      <system-out />
    </testcase>
    <testcase classname="judgebench.cases" name="TC-1">
      <system-out />
    </testcase>
    <testcase classname="judgebench.cases" name="TC-2">
      <system-out />
    </testcase>
    <testcase classname="judgebench.cases" name="TC-3">
      <system-out />
    </testcase>
  </testsuite>
</testsuites>
