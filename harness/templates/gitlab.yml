# Fuzzes an arbiter in GitLab's scheduled pipelines. Include it from .gitlab-ci.yml, and set the
# variable ARBCHECK_GIT to the address of arbcheck's repository.
.arbcheck:
  image: rust:latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  before_script:
    - cargo install --locked --git "$ARBCHECK_GIT" arbcheck
  cache:
    key: arbcheck-corpus
    paths: [corpus/finding-*.trace]
    when: always

arbcheck-fuzz:
  extends: .arbcheck
  parallel: 4
  timeout: 90m
  cache:
    policy: pull
  script:
    - arbcheck fuzz shim.c vendor.c -Iinclude --spec index --time 60m
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --json "shard-$CI_NODE_INDEX.json"
  artifacts:
    when: always
    paths: [shard-*.json, corpus/finding-*.trace]

arbcheck-report:
  extends: .arbcheck
  needs: [arbcheck-fuzz]
  script:
    - arbcheck report shard-*.json --html report.html --junit report.xml
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: report.xml
