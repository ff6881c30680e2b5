version: 1
required-version: '0.2'
rules:
  weights/nan: warning
  policy/max-size: {nodes: 1}
locked: [security, weights/nan, policy/max-size, acme]
waivers:
  - {rule: weights/nan, path: 'team/**', subject: mask, reason: unused rows, owner: ml-platform}
  - {rule: security, reason: a demo, owner: '@acme/security', until: 2020-02-29}
custom:
  - {id: acme/tagged, each: tensorflow.MetaGraphDef.MetaInfoDef, require: {tags: {contains: gpu}}}
