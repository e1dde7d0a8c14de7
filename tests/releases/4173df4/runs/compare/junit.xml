<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="judgebench" tests="1" skipped="0" failures="0" errors="0">
    <testcase classname="judgebench.compare" name="site">
      <system-out>The gate passed: a drop of more than the margin, 0.00, was not shown. Cannot tell whether sums_app:reply → site got better or worse: the score changed by 0.40 [-0.55, 1.35] on 5 question(s).
Failed or missing items are left out: 1 before and 0 after. With them, the difference could be from -1.00 to 0.50.
A true difference of about 1.36 would have been shown four times in five.
If the difference is really this size, about 58 questions in all would settle it.
With under 30 questions the interval is rough.

Question q1, turn 1: -1.00
Question: What is 1 and 1?
Answer before: After 0 messages you asked: What is 1 and 1?
Judge before: 4/10
FALSE: the sum.
[[4]]
Answer after: You asked: What is 1 and 1?
Judge after: 3/10
FALSE: the sum.
[[3]]</system-out>
    </testcase>
  </testsuite>
  <testsuite name="judgebench cases" tests="6" skipped="2" failures="0" errors="0">
    <testcase classname="judgebench.cases" name="q0">
      <skipped message="It was left out, wholly or in part, by limit or max_turns.">It was left out, wholly or in part, by limit or max_turns.</skipped>
      <system-out>It was left out, wholly or in part, by limit or max_turns.</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="q1">
      <skipped message="It was left out, wholly or in part, by limit or max_turns.">It was left out, wholly or in part, by limit or max_turns.</skipped>
      <system-out>It was left out, wholly or in part, by limit or max_turns.</system-out>
    </testcase>
    <testcase classname="judgebench.cases" name="q2">
      <system-out />
    </testcase>
    <testcase classname="judgebench.cases" name="q3">
      <system-out />
    </testcase>
    <testcase classname="judgebench.cases" name="q4">
      <system-out />
    </testcase>
    <testcase classname="judgebench.cases" name="q5">
      <system-out />
    </testcase>
  </testsuite>
</testsuites>
