# Copy into .gitlab-ci.yml. Set NYX_DYN_URL and NYX_DYN_REF to where you get nyx-dyn from.
# It needs no privileged runner: where user namespaces are blocked, the sandbox is Landlock.
nyx-dyn:
  stage: test
  # Any Debian or Ubuntu image with git, make and your project's runtime.
  image: python:3.12-bookworm
  variables:
    NYX_DYN_URL: https://git.example.test/OWNER/nyx-dyn.git
    NYX_DYN_REF: main
    GIT_DEPTH: "0" # the comparison needs the merge base
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - nyx_source=$(mktemp -d)/nyx-dyn
    - git clone --quiet --depth 1 --branch "$NYX_DYN_REF" "$NYX_DYN_URL" "$nyx_source"
    - make -C "$nyx_source" packages
    - make -C "$nyx_source" -s -j"$(nproc)" install
    # Install your project's dependencies here.
  script:
    # A merged-results pipeline tests a merge with the target's tip; any other, the branch alone.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
    - >-
      nyx-dyn run ${base:+--since "$base"}
      --format text --output -
      --format junit --output nyx-dyn.xml
      --format html --output nyx-dyn.html
  artifacts:
    when: always
    access: developer # the reports show how to exploit each finding
    paths: [nyx-dyn.html]
    reports:
      junit: nyx-dyn.xml
