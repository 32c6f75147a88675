# Backlogs of your own. Prove them with `portalsim tasks check FILE --quick`, and try one with `portalsim serve FILE`.
format: 2
title: Short backlogs
workflow: backlog
difficulty: medium

# Each variant is one backlog. Every seed gives it another clinic and other cases.
variants:
  two-days:
    backlog:
      like: level-1    # The built-in level that gives each key which is left out.
      days: 2
      load: 15         # The percentage of those days that a careful clerk needs.
      cases: [1, 2]    # The levels of generated case, from 1 to 5, from which each item draws its own.
  slow-portals:
    backlog:
      like: level-1
      workflows: [appeal]    # Only denials.
      prices: {page: 90}     # In seconds. A day has 480 minutes.
