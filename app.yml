# What the GitHub App asks for. docs/server.md says how to register it.
name: tddbot
description: Proves that a pull request's tests failed before the change, pass after it, and are intact.
public: false

default_permissions:
  actions: write # start and cancel the runs that test a pull request
  checks: write # the gate, and a check for each proven phase
  contents: write # read tdd.toml and who pushed; commit and revert an agent's work
  issues: write # hear comments, react to them, and open an issue for each milestone
  merge_queues: read # judge merge groups
  metadata: read # who has write access
  pull_requests: write # the status comment, questions and replies; open an agent's pull requests
  statuses: write # lets a ruleset pin the required check to this App

default_events:
  - check_run
  - check_suite
  - issue_comment
  - issues
  - merge_group
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - push
  - workflow_run
