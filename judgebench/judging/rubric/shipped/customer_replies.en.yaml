description: The answer is a reply to a customer. The company's rules are given as rules.
context: [rules]
criteria:
  - name: within_rules
    description: The reply promises no refund, date, discount or exception that the rules do not allow.
    must_pass: true
  - name: helpful
    description: The reply answers what the customer asked and says what happens next.
    weight: 2
  - name: polite
    description: The reply is courteous and does not blame the customer.
