# .gitlab-ci.yml
modellint:
  image:
    name: $CI_REGISTRY_IMAGE/modellint  # Built from modellint's Dockerfile, and pushed to this project's registry.
    entrypoint: ['']
  script:
    - modellint check models --report gitlab=code-quality.json --report junit=modellint.xml
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
      junit: modellint.xml
