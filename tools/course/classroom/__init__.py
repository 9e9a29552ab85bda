"""Grades a class. commands/grade.py takes these steps in turn, and none imports a later one:

archives, services, roster   whose each file is
headers, submissions         which files answer each exercise
rules, marking               what one answer earns
marks                        what one student earns, or why that is not sure
exports, gradebook           the marks in a service's own table
likeness, reports            what the teacher and the students read
"""
