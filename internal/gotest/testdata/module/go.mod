module example.org/course

go 1.15
