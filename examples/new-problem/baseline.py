guess = 1.5

with open("answer.txt", "w") as file:
    file.write(repr(guess))
