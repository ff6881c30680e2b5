version: 1
extends: [recommended, serving]
target:
  # What the server sees as /models is the folder serving/ here.
  model-roots: {/models: serving}
