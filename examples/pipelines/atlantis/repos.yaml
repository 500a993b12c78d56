# For Atlantis's --repo-config. Start each workflow of your own with the same step:
# without it, an engine that Atlantis has just downloaded runs unguarded.
repos:
  - id: /.*/
    workflow: guarded

workflows:
  guarded:
    plan:
      steps:
        - run: guard-project
        - init
        - plan
    apply:
      steps:
        - run: guard-project
        - apply
