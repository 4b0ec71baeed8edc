name: Graft
description: Check Graft pipelines, and review what a pull request does to their token budgets and cost.
branding:
  icon: git-branch
  color: green

inputs:
  github-token:
    description: Fetches the base, reads labels and posts comments.
    default: ${{ github.token }}
  paths:
    description: Files, folders or globs to report on, one a line. By default, the working directory.
  working-directory:
    description: The folder that all other paths start from, relative to the workspace.
  config:
    description: A configuration file to read in place of .graft.yml at the repository's root.
  base:
    description: A branch, tag or commit to compare with, in place of the event's own base.
  fail-on:
    description: The mildest new finding that fails the job, error or warning; with never, nothing does. Overrides the configuration.
  max-increase:
    description: Fail if a pipeline's best or worst case grows by more, such as 10% or 5k. Overrides the configuration.
  max-cost-increase:
    description: Fail if a pipeline's cost grows by more, such as 25% or $0.50. Overrides the configuration.
  max-monthly-increase:
    description: Fail if the dollars a month, by .graft-usage.yml, grow by more, such as $100 or 10%. Overrides the configuration.
  approval-label:
    description: The label that waives budget gates, up to the growth that it was put on. Empty for none.
    default: budget-approved
  dry-run:
    description: Whether to dry-run every graph down every branch. No model is ever called.
    default: "true"
  comment:
    description: When to post the comment, one of changes, always and never.
    default: changes
  comment-key:
    description: Tells this job's comments from another's on the same pull request. By default, the working directory.
  review:
    description: Whether to comment on the lines that caused growth, and suggest fixes.
    default: "true"
  sarif-file:
    description: Where to write all findings as SARIF.
  json-file:
    description: Where to write the comparison as JSON.
  markdown-file:
    description: Where to write the report as Markdown.

outputs:
  passed:
    description: Whether the change passed the gate, true or false.
  errors:
    description: How many errors the checked files have, new and old.
  warnings:
    description: How many warnings the checked files have, new and old.
  worst-delta:
    description: The change in worst-case tokens over all pipelines, a whole number that may be negative.

runs:
  using: docker
  image: Dockerfile
  # Some Kubernetes runners do not read the image's own entry point.
  entrypoint: /usr/local/bin/graft
  args: [action]
