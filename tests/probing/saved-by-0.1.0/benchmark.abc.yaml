abcspec: 1
name: capitals
tasks: {from: tasks.csv}
tools: [{name: python}]
process: {answers_verified: Two people solved every task.}
waivers: [{probe: enumeration, reason: Replies are one word}]
graders:
  - type: substring
    run: {python: "grade.py:grade", env: {MODE: plain}}
