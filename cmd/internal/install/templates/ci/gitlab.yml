# uah init wrote this once. It is yours to edit: pin uah's version, and use an image that can run your tests.
uah:
  image: golang:latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - {{.Install}}
    - uah verify
    # The rules come from the base branch, so a change cannot weaken its own gates.
    # To accept a change to them, a maintainer runs the job again with ACCEPT_RULES set.
    - uah gate check --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" ${ACCEPT_RULES:+--accept-rules}
