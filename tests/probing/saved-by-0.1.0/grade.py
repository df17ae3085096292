def grade(task, submission):
    return task["answer"] in submission
