module practice

go 1.24
