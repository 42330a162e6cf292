x = -4.5
y = 4.25
with open("submission.csv", "w") as file:
    file.write(f"x,y\n{x},{y}\n")
