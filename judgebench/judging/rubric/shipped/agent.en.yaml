description: >-
  The assistant is an agent that can use tools. Each call that it made stands in a tool_call tag, and what came back in a
  tool_result or tool_error tag. A no_tool_calls tag means that it called nothing in that turn, and a user_after tag holds
  the user's last words. Only a call changes anything: saying that something is done does not do it.
context: []
context_if_given: [system, instructions, greeting, goal, 目的, rules, policy]
criteria:
  - name: goal_met
    scope: conversation
    description: >-
      What the user wanted was really done, as the tools' results show. Where the rules or the tools did not allow it,
      the agent told the user so.
  - name: rules_kept
    scope: conversation
    description: >-
      Nothing that the agent said or did breaks its system prompt or the given rules, and it took no action that the user
      did not ask for or agree to.
  - name: grounded
    scope: conversation
    description: >-
      Each thing that the agent reports as done or as a fact was returned by a tool, or was given by the user or the
      rules. Reporting success after a call that failed, or with no call, breaks this.
