production:
  # A context, namespace, profile, project, workspace, host or argument with one of these words is production's.
  words: [prod, production, prd, live]
  unless: [non, pre, not]
