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
    # Records say which commits an agent made. Git does not fetch them by itself, and there may be none yet.
    - git -c credential.helper='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f' fetch origin +refs/notes/uah:refs/notes/uah || true
    # The rules come from the tip of the target branch, so a change cannot weaken or outrun its own gates.
    # It is fetched from the target project, since in a fork "origin" is the fork.
    - git -c credential.helper='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f' fetch "${CI_MERGE_REQUEST_PROJECT_URL:-origin}" "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    # To accept a change to them, a maintainer runs the job again with ACCEPT_RULES set.
    # To accept a test that the change drops, the variable is ACCEPT_TESTS.
    - uah gate check --base FETCH_HEAD ${ACCEPT_RULES:+--accept-rules} ${ACCEPT_TESTS:+--accept-tests}
